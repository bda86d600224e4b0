/* Every interface that the source uses and Apple's SDK does not declare. */
#pragma once

#include <CoreFoundation/CoreFoundation.h>
#include <libproc.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>

/* libproc: xnu's bsd/sys/proc_info_private.h. */

constexpr int PIDINFO_UNIQUE_ID = 17;
constexpr int PIDINFO_BSD_WITH_UNIQUE_ID = 18;
constexpr int PIDINFO_COALITIONS = 20;
constexpr int PIDINFO_FIND_ZOMBIES = 1; /* as the argument of flavours 13, 17 and 18 */

typedef struct {
    uint8_t executable_uuid[16];
    uint64_t id;
    uint64_t parent_id;
    int32_t version; /* changes at exec */
    uint8_t reserved[20];
} UniqueIdInfo;
static_assert(sizeof(UniqueIdInfo) == 56, "proc_uniqidentifierinfo");

typedef struct {
    struct proc_bsdinfo bsd;
    UniqueIdInfo unique;
} BsdWithUniqueIdInfo;
static_assert(sizeof(BsdWithUniqueIdInfo) == 192, "proc_bsdinfowithuniqid");

typedef struct {
    uint64_t resource_id;
    uint64_t others[4];
} CoalitionsInfo;

/* ri_neural_footprint, which SDKs before macOS 15 hide among the reserved members. */
#define RUSAGE_NEURAL_OFFSET (offsetof(struct rusage_info_v6, ri_energy_nj) + 4 * sizeof(uint64_t))

/* Coalitions: xnu's osfmk/mach/coalition.h. */

constexpr int LIST_COALITIONS_OF_TYPE = 2;
constexpr int RESOURCE_COALITION = 0;

typedef struct {
    uint64_t id;
    uint32_t type;
    uint32_t task_count;
} ListedCoalition;

/* The 64-bit members of coalition_resource_usage. Those from 38 on came with macOS 15. */
constexpr int COALITION_CPU_TICKS = 3;
constexpr int COALITION_CPU_ENERGY_NJ = 11;
constexpr int COALITION_ANE_ENERGY_NJ = 39;
constexpr int COALITION_GPU_ENERGY_NJ = 41;
constexpr int COALITION_SLOTS = 64;

int proc_listcoalitions(int flavor, int type, void *buffer, int buffer_bytes);
int coalition_info_resource_usage(uint64_t id, void *usage, size_t usage_bytes);

/* libIOReport. The formats and the element are in xnu's iokit/IOKit/IOReportTypes.h. */

#define IOREPORT_PATH "/usr/lib/libIOReport.dylib"
constexpr int64_t IOREPORT_INVALID_VALUE = INT64_MIN;

constexpr int IOREPORT_SIMPLE = 1;
constexpr int IOREPORT_STATES = 2;

typedef struct {
    uint64_t provider_id;
    uint64_t channel_id;
    uint64_t channel_type;
    uint64_t published_ticks;
    uint64_t values[4];
} IOReportRawElement;

/* Each member is the symbol of that name with "IOReport" before it. */
typedef struct {
    CFMutableDictionaryRef (*CopyChannelsInGroup)(CFStringRef group, CFStringRef subgroup, uint64_t,
                                                  uint64_t, uint64_t);
    CFMutableDictionaryRef (*CopyAllChannels)(uint64_t, uint64_t);
    CFTypeRef (*CreateSubscription)(void *, CFMutableDictionaryRef desired,
                                    CFMutableDictionaryRef *subscribed, uint64_t, CFTypeRef);
    CFDictionaryRef (*CreateSamples)(CFTypeRef subscription, CFMutableDictionaryRef subscribed,
                                     CFTypeRef);
    CFStringRef (*ChannelGetGroup)(CFDictionaryRef channel);
    CFStringRef (*ChannelGetSubGroup)(CFDictionaryRef channel);
    CFStringRef (*ChannelGetChannelName)(CFDictionaryRef channel);
    CFStringRef (*ChannelGetUnitLabel)(CFDictionaryRef channel);
    uint64_t (*ChannelGetDriverID)(CFDictionaryRef channel);
    int (*ChannelGetFormat)(CFDictionaryRef channel); /* in the low byte */
    int64_t (*SimpleGetIntegerValue)(CFDictionaryRef channel, void *);
    int (*StateGetCount)(CFDictionaryRef channel);
    CFStringRef (*StateGetNameForIndex)(CFDictionaryRef channel, int index);
    int64_t (*StateGetResidency)(CFDictionaryRef channel, int index);
} IOReportCalls;

/* The AppleSMC user client. */

constexpr int SMC_SELECTOR = 2;
constexpr int SMC_READ_KEY = 5;
constexpr int SMC_KEY_AT_INDEX = 8;
constexpr int SMC_KEY_INFO = 9;
constexpr int SMC_RESULT_OK = 0;
constexpr int SMC_RESULT_NO_SUCH_KEY = 132;

typedef struct {
    uint32_t key;
    uint8_t unused[24];
    uint32_t data_bytes;
    uint32_t data_type;
    uint8_t attributes;
    uint8_t padding[3];
    uint8_t result;
    uint8_t status;
    uint8_t command;
    uint32_t index;
    uint8_t data[32];
} SmcMessage;
static_assert(sizeof(SmcMessage) == 80 && offsetof(SmcMessage, command) == 42, "SMCParamStruct");

/* Device tree nodes that describe clocks. */

#define GPU_NODE_PATH "IODeviceTree:/arm-io/sgx"

/* An entry of a `voltage-states` or `perf-states` table. */
typedef struct {
    uint32_t frequency;
    uint32_t millivolts;
} ClockStep;

/* An entry of `perf-domains`. */
typedef struct {
    uint8_t table;
    uint8_t unused[11];
    char name[16];
} PerfDomain;

/* An entry of `acc-clusters`. */
typedef struct {
    uint8_t table;
    uint8_t unused[7];
} AccCluster;

/* Libc's OSThermalNotification.h. */
#define THERMAL_PRESSURE_NOTIFICATION "com.apple.system.thermalpressurelevel"
