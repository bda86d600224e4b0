/* powerd's view of the battery. Its calls hide their failures: no sources, and mains power. */
#include <IOKit/ps/IOPSKeys.h>
#include <IOKit/ps/IOPowerSources.h>

#include "tests/simmac/mac/machine.h"
#include "tests/simmac/mac/registry.h"

typedef struct {
    bool present, discharging;
    int64_t percent; /* negative if unknown */
} Battery;

static int64_t capacity(const json_t *properties, const char *key) {
    return machine_field(properties, key,
                         machine_field(json_object_get(properties, "BatteryData"), key, -1));
}

static Battery battery_now() {
    const json_t *given = machine_section(SECTION_BATTERY);
    if (given)
        return (Battery){true, json_is_true(json_object_get(given, "on_battery")),
                         machine_field(given, "percent", -1)};
    const json_t *properties = registry_properties_of("AppleSmartBattery");
    if (!properties || json_is_false(json_object_get(properties, "BatteryInstalled")))
        return (Battery){};
    int64_t charge = capacity(properties, "CurrentCapacity");
    int64_t full = capacity(properties, "MaxCapacity");
    return (Battery){true, json_is_false(json_object_get(properties, "ExternalConnected")),
                     charge >= 0 && full > 0 ? (100 * charge + full / 2) / full : -1};
}

static CFDictionaryRef description_create(Battery battery) {
    CFMutableDictionaryRef source = cf_dictionary();
    cf_set(source, CFSTR(kIOPSNameKey), cf_string("InternalBattery-0"));
    cf_set(source, CFSTR(kIOPSTypeKey), cf_string(kIOPSInternalBatteryType));
    cf_set(source, CFSTR(kIOPSTransportTypeKey), cf_string(kIOPSInternalType));
    cf_set(source, CFSTR(kIOPSIsPresentKey), kCFBooleanTrue);
    cf_set(source, CFSTR(kIOPSIsChargingKey),
           battery.discharging || battery.percent == 100 ? kCFBooleanFalse : kCFBooleanTrue);
    cf_set(source, CFSTR(kIOPSPowerSourceStateKey),
           cf_string(battery.discharging ? kIOPSBatteryPowerValue : kIOPSACPowerValue));
    cf_set(source, CFSTR(kIOPSMaxCapacityKey), cf_integer(100));
    if (battery.percent >= 0)
        cf_set(source, CFSTR(kIOPSCurrentCapacityKey), cf_integer(battery.percent));
    return source;
}

CFTypeRef IOPSCopyPowerSourcesInfo() {
    KERNEL_LOCKED;
    CFMutableArrayRef sources = cf_array();
    if (!call_fails(CALL_IOPSCopyPowerSourcesInfo, nullptr) && battery_now().present)
        cf_append(sources, description_create(battery_now()));
    return sources;
}

CFArrayRef IOPSCopyPowerSourcesList(CFTypeRef blob) {
    KERNEL_LOCKED;
    if (call_fails(CALL_IOPSCopyPowerSourcesList, nullptr) || !blob)
        return nullptr;
    return CFArrayCreateMutableCopy(nullptr, 0, blob);
}

CFDictionaryRef IOPSGetPowerSourceDescription(CFTypeRef blob, CFTypeRef ps) {
    KERNEL_LOCKED;
    CF_AS(CF_ARRAY, blob);
    CF_AS(CF_DICTIONARY, ps);
    return call_fails(CALL_IOPSGetPowerSourceDescription, nullptr) ? nullptr : ps;
}

CFStringRef IOPSGetProvidingPowerSourceType(CFTypeRef snapshot) {
    KERNEL_LOCKED;
    if (call_fails(CALL_IOPSGetProvidingPowerSourceType, nullptr) || !battery_now().discharging)
        return CFSTR(kIOPMACPowerKey);
    return CFSTR(kIOPMBatteryPowerKey);
}
