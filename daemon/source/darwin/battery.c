#include "daemon/source/darwin/battery.h"

#include <IOKit/ps/IOPSKeys.h>
#include <IOKit/ps/IOPowerSources.h>

#include "daemon/source/darwin/cf.h"

static void read_description(CFDictionaryRef description, Reading *reading) {
    uint64_t charge = 0;
    uint64_t full = 0;
    if (cf_unsigned(cf_member(description, CFSTR(kIOPSCurrentCapacityKey)), &charge) &&
        cf_unsigned(cf_member(description, CFSTR(kIOPSMaxCapacityKey)), &full) && full > 0)
        reading_set_gauge(reading, SYSTEM_BATTERY,
                          100.0 * (double)min_u64(charge, full) / (double)full);
    else
        reading_fail(reading, PART_GAUGE + SYSTEM_BATTERY, "the battery reports no charge");

    /* Not IOPSGetProvidingPowerSourceType, which answers "mains" when it fails. */
    CFTypeRef state = cf_member(description, CFSTR(kIOPSPowerSourceStateKey));
    bool on_battery = cf_is(state, CFSTR(kIOPSBatteryPowerValue));
    if (on_battery || cf_is(state, CFSTR(kIOPSACPowerValue)))
        reading_set_gauge(reading, SYSTEM_ON_BATTERY, on_battery);
    else
        reading_fail(reading, PART_GAUGE + SYSTEM_ON_BATTERY, "the battery reports no state");
}

/* The list also holds any UPS. A failure to reach the power daemon gives an empty one. */
static bool read_internal_battery(Reading *reading) {
    CFTypeRef info = IOPSCopyPowerSourcesInfo();
    CFArrayRef sources = info ? IOPSCopyPowerSourcesList(info) : nullptr;
    bool found = false;
    for (CFIndex i = 0; i < cf_array_count(sources) && !found; i++) {
        CFDictionaryRef description =
            IOPSGetPowerSourceDescription(info, CFArrayGetValueAtIndex(sources, i));
        found =
            cf_is(cf_member(description, CFSTR(kIOPSTypeKey)), CFSTR(kIOPSInternalBatteryType)) &&
            cf_member(description, CFSTR(kIOPSIsPresentKey)) != kCFBooleanFalse;
        if (found)
            read_description(description, reading);
    }
    cf_release(sources);
    cf_release(info);
    return found;
}

void battery_read(Battery *battery, Reading *reading) {
    uint64_t now_ns = reading->clocks.awake_ns;
    if (retry_due(&battery->retry, now_ns) &&
        retry_note(&battery->retry, read_internal_battery(reading), now_ns)) {
        battery->seen = true;
        return;
    }
    const char *reason =
        battery->seen ? "the system no longer lists the battery" : "the system lists no battery";
    reading_fail(reading, PART_GAUGE + SYSTEM_BATTERY, "%s", reason);
    reading_fail(reading, PART_GAUGE + SYSTEM_ON_BATTERY, "%s", reason);
}
