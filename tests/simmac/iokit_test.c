#include <IOKit/IOKitLib.h>
#include <IOKit/ps/IOPSKeys.h>
#include <IOKit/ps/IOPowerSources.h>
#include <dlfcn.h>
#include <string.h>

#include "tests/simmac/simmac.h"
#include "tests/support/support.h"

static void set_up() {
    Problem problem;
    REQUIRE(simmac_load_file(SOURCE_ROOT "/tests/simmac/laptop.json", &problem), "%s",
            problem.text);
}

TestSuite(iokit, .init = set_up, .timeout = 120);

static io_iterator_t clients() {
    io_iterator_t walk;
    io_service_t accelerator = IOServiceGetMatchingService(0, IOServiceMatching("IOAccelerator"));
    cr_assert_eq(IORegistryEntryGetChildIterator(accelerator, kIOServicePlane, &walk), 0);
    IOObjectRelease(accelerator);
    return walk;
}

Test(iokit, a_class_matches_by_inheritance_and_never_by_name_or_as_a_client) {
    io_iterator_t found = 1;
    cr_assert_eq(IOServiceGetMatchingServices(0, IOServiceMatching("pmgr"), &found), 0);
    cr_assert_eq(found, 0);
    cr_assert_eq(IOServiceGetMatchingService(0, IOServiceMatching("AGXDeviceUserClient")), 0);
    cr_assert_eq(simmac_leaks(), 0);
    cr_assert_neq(IOServiceGetMatchingService(0, IOServiceNameMatching("pmgr")), 0);
    cr_assert_eq(simmac_leaks(), 1);
}

Test(iokit, a_walk_is_a_copy_whose_entries_may_be_dead) {
    io_iterator_t walk = clients();
    simmac_apply_text("{'merge':{'registry':{'4294968000':{'children':{'4294970001':null,"
                      "'4294970003':{'class':'AGXDeviceUserClient','id':4294970003}}}}}}");
    uint64_t id = 1;
    io_object_t ended = IOIteratorNext(walk);
    cr_assert_eq(IORegistryEntryGetRegistryEntryID(ended, &id), MACH_SEND_INVALID_DEST);
    cr_assert_eq(id, 0);
    cr_assert_null(IORegistryEntryCreateCFProperty(ended, CFSTR("AppUsage"), nullptr, 0));
    cr_assert_eq(IORegistryEntryGetRegistryEntryID(IOIteratorNext(walk), &id), 0);
    cr_assert_eq(id, 4294970002);
    cr_assert_eq(IOIteratorNext(walk), 0);
}

Test(iokit, a_held_name_is_stable_and_an_unheld_one_is_recycled) {
    io_iterator_t walk = clients();
    io_object_t first = IOIteratorNext(walk);
    IOIteratorReset(walk);
    cr_assert_eq(IOIteratorNext(walk), first);
    IOObjectRelease(first);
    IOObjectRelease(first);
    bool recycled = false;
    for (int i = 0; i < 8; i++) {
        io_service_t other = IOServiceGetMatchingService(0, IOServiceNameMatching("pmgr"));
        io_iterator_t next = clients();
        recycled |= other == first || next == first;
        IOObjectRelease(next);
        IOObjectRelease(other);
    }
    cr_assert(recycled);
}

Test(iokit, a_walk_can_end_early_without_an_error) {
    simmac_end_walk_after(1);
    io_iterator_t walk = clients();
    cr_assert(IOIteratorNext(walk) && !IOIteratorNext(walk) && IOIteratorIsValid(walk));
    walk = clients();
    cr_assert(IOIteratorNext(walk));
    cr_assert(IOIteratorNext(walk));
}

Test(iokit, kernel_calls_are_counted_with_releases) {
    IOObjectRelease(clients());
    json_t *calls = scratch_keep_json(simmac_take_calls());
    EXPECT_JSON(calls, "", "{'registry':4,'process':0,'smc':0,'ioreport':{}}");
}

Test(iokit, conversions_tell_when_they_lose) {
    CFStringRef text = CFStringCreateWithCString(nullptr, "né😀", kCFStringEncodingUTF8);
    char bytes[8];
    CFIndex used;
    cr_assert_eq(CFStringGetLength(text), 4);
    cr_assert_not(CFStringGetCString(text, bytes, 7, kCFStringEncodingUTF8));
    cr_assert_not(CFStringGetCString(text, bytes, 8, kCFStringEncodingASCII));
    cr_assert(CFStringGetCString(text, bytes, 8, kCFStringEncodingUTF8));
    cr_assert_null(CFStringGetCStringPtr(text, kCFStringEncodingUTF8));
    cr_assert_eq(CFStringGetBytes(text, CFRangeMake(0, 4), kCFStringEncodingUTF8, 0, false,
                                  (UInt8 *)bytes, 6, &used),
                 2);
    cr_assert_eq(used, 3);
    cr_assert_null(CFStringCreateWithCString(nullptr, "\xc3", kCFStringEncodingUTF8));
    CFRelease(text);

    int32_t narrow;
    CFNumberRef number = CFNumberCreate(nullptr, kCFNumberSInt64Type, &(int64_t){INT64_C(1) << 32});
    cr_assert_not(CFNumberGetValue(number, kCFNumberIntType, &narrow));
    CFRelease(number);
}

typedef struct {
    uint32_t key, unused1[6], size, type, attributes;
    uint8_t result, status, command;
    uint32_t index;
    uint8_t bytes[32];
} SmcMessage;

static SmcMessage smc_ask(io_connect_t smc, SmcMessage request) {
    SmcMessage reply;
    size_t size = sizeof reply;
    cr_assert_eq(IOConnectCallStructMethod(smc, 2, &request, sizeof request, &reply, &size), 0);
    return reply;
}

Test(iokit, the_smc_lists_sorted_keys_and_wants_their_sizes_back) {
    constexpr int COUNT_KEY = 0x234b4559;
    constexpr int PSTR = 0x50535452;
    constexpr int FLOAT_TYPE = 0x666c7420;
    io_connect_t smc;
    io_service_t service = IOServiceGetMatchingService(0, IOServiceMatching("AppleSMC"));
    cr_assert_eq(IOServiceOpen(service, mach_task_self(), 0, &smc), 0);
    SmcMessage reply = smc_ask(smc, (SmcMessage){.command = 5, .key = COUNT_KEY, .size = 4});
    cr_assert_arr_eq(reply.bytes, "\0\0\0\5", 4);
    cr_assert_eq(smc_ask(smc, (SmcMessage){.command = 8, .index = 1}).key, PSTR);
    cr_assert_neq(smc_ask(smc, (SmcMessage){.command = 8, .index = 5}).result, 0);
    cr_assert_eq(smc_ask(smc, (SmcMessage){.command = 9, .key = PSTR}).type, FLOAT_TYPE);
    cr_assert_eq(smc_ask(smc, (SmcMessage){.command = 9, .key = PSTR + 1}).result, 132);
    cr_assert_neq(smc_ask(smc, (SmcMessage){.command = 5, .key = PSTR}).result, 0);
    reply = smc_ask(smc, (SmcMessage){.command = 5, .key = PSTR, .size = 4});
    cr_assert_arr_eq(reply.bytes, &(float){20}, 4);
    size_t size = 76;
    cr_assert_eq(IOConnectCallStructMethod(smc, 2, &reply, size, &reply, &size),
                 kIOReturnBadArgument);
    simmac_apply_text("{'smc':null}");
    cr_assert_eq(IOServiceGetMatchingService(0, IOServiceMatching("AppleSMC")), 0);
}

/* -1 where there is no source. */
static int battery_percent() {
    int percent = -1;
    CFTypeRef sources = IOPSCopyPowerSourcesInfo();
    CFArrayRef list = IOPSCopyPowerSourcesList(sources);
    if (CFArrayGetCount(list)) {
        CFDictionaryRef source =
            IOPSGetPowerSourceDescription(sources, CFArrayGetValueAtIndex(list, 0));
        CFNumberGetValue(CFDictionaryGetValue(source, CFSTR(kIOPSCurrentCapacityKey)),
                         kCFNumberIntType, &percent);
    }
    CFRelease(list);
    CFRelease(sources);
    return percent;
}

Test(iokit, power_sources_follow_the_battery_or_its_registry_entry) {
    cr_assert_eq(battery_percent(), 80);
    simmac_apply_text("{'battery':null,'registry':[{'class':'AppleSmartBattery','id':4294968000,"
                      "'properties':{'ExternalConnected':false,"
                      "'BatteryData':{'CurrentCapacity':1500,'MaxCapacity':6000}}}]}");
    cr_assert_eq(battery_percent(), 25);
    cr_assert(CFEqual(IOPSGetProvidingPowerSourceType(nullptr), CFSTR(kIOPMBatteryPowerKey)));
    simmac_fail("IOPSCopyPowerSourcesInfo", 0, 1);
    cr_assert_eq(battery_percent(), -1);
    simmac_apply_text(
        "{'merge':{'registry':{'4294968000':{'properties':{'BatteryInstalled':false}}}}}");
    cr_assert_eq(battery_percent(), -1);
}

typedef CFMutableDictionaryRef CopyGroup(CFStringRef, CFStringRef, uint64_t, uint64_t, uint64_t);
typedef CFTypeRef Subscribe(void *, CFMutableDictionaryRef, CFMutableDictionaryRef *, uint64_t,
                            CFTypeRef);
typedef CFDictionaryRef Sample(CFTypeRef, CFMutableDictionaryRef, CFTypeRef);
typedef CFDictionaryRef Delta(CFDictionaryRef, CFDictionaryRef, CFTypeRef);
typedef int64_t SimpleValue(CFDictionaryRef, void *);
typedef int64_t Residency(CFDictionaryRef, int);
#define IOREPORT(type, name) \
    ((type *)dlsym(dlopen("/usr/lib/libIOReport.dylib", RTLD_LAZY), "IOReport" name))

/* nullptr if the subscription is refused. */
static CFDictionaryRef sample_group(CFStringRef group) {
    CFMutableDictionaryRef subscribed;
    CFMutableDictionaryRef desired =
        IOREPORT(CopyGroup, "CopyChannelsInGroup")(group, nullptr, 0, 0, 0);
    CFTypeRef subscription =
        IOREPORT(Subscribe, "CreateSubscription")(nullptr, desired, &subscribed, 0, nullptr);
    CFRelease(desired);
    if (!subscription)
        return nullptr;
    CFDictionaryRef samples = IOREPORT(Sample, "CreateSamples")(subscription, subscribed, nullptr);
    CFRelease(subscription);
    CFRelease(subscribed);
    return samples;
}

static CFDictionaryRef channel_at(CFDictionaryRef samples, CFIndex index) {
    return CFArrayGetValueAtIndex(CFDictionaryGetValue(samples, CFSTR("IOReportChannels")), index);
}

Test(iokit, a_channel_carries_its_value_and_publish_time) {
    simmac_apply_text(
        "{'at_s':1003,'ioreport':["
        "{'driver':'gpu','group':'Energy Model','value':null,'published_s':null},"
        "{'driver':'pmgr','group':'Energy Model','value':{'$per_s':4000},'publish_every_s':2}]}");
    CFDictionaryRef samples = sample_group(CFSTR("Energy Model"));
    cr_assert_null(CFDictionaryGetValue(channel_at(samples, 0), CFSTR("RawElements")));
    cr_assert_eq(IOREPORT(SimpleValue, "SimpleGetIntegerValue")(channel_at(samples, 0), nullptr),
                 INT64_MIN);
    uint64_t element[8];
    CFDataGetBytes(CFDictionaryGetValue(channel_at(samples, 1), CFSTR("RawElements")),
                   CFRangeMake(0, sizeof element), (UInt8 *)element);
    cr_assert_eq(element[3], UINT64_C(1002) * 24000000);
    cr_assert_eq(element[4], 1002 * 4000);
    EXPECT_JSON(scratch_keep_json(simmac_take_calls()), "ioreport", "{'gpu':1,'pmgr':1}");
    CFRelease(samples);
    cr_assert_eq(simmac_leaks(), 0);
}

Test(iokit, one_group_can_be_refused_while_another_gives_residencies) {
    simmac_refuse_group("Energy Model", true);
    cr_assert_null(sample_group(CFSTR("Energy Model")));
    CFDictionaryRef before = sample_group(CFSTR("GPU Stats"));
    simmac_advance(1000000000);
    CFDictionaryRef after = sample_group(CFSTR("GPU Stats"));
    CFDictionaryRef delta = IOREPORT(Delta, "CreateSamplesDelta")(before, after, nullptr);
    cr_assert_eq(IOREPORT(Residency, "StateGetResidency")(channel_at(delta, 0), 2), 14400000);
    cr_assert_eq(IOREPORT(SimpleValue, "SimpleGetIntegerValue")(channel_at(after, 0), nullptr),
                 INT64_MIN);
    CFRelease(before);
    CFRelease(after);
    CFRelease(delta);
    cr_assert_eq(simmac_leaks(), 0);
}
