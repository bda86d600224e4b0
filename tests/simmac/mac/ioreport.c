/* libIOReport: legends, subscriptions and samples. */
#include <string.h>

#include "tests/simmac/mac/machine.h"
#include "tests/simmac/mac/private.h"
#include "tests/simmac/simmac.h"

#define CHANNELS CFSTR("IOReportChannels")
#define RAW_ELEMENTS CFSTR("RawElements")
/* The other keys are the simulator's own, so a caller has to use the accessors. */
#define GROUP CFSTR("group")
#define SUBGROUP CFSTR("subgroup")
#define NAME CFSTR("name")
#define UNIT CFSTR("unit")
#define DRIVER CFSTR("driver")
#define CHANNEL_ID CFSTR("id")
#define STATE_NAMES CFSTR("states")
#define ELEMENTS CFSTR("elements")

constexpr int FORMAT_SIMPLE = 1;
constexpr int FORMAT_STATE = 2;
constexpr int STATE_ID = 0;
constexpr int STATE_TICKS = 2;

typedef struct {
    uint64_t provider_id, channel_id;
    uint8_t format, reserved;
    uint16_t categories, count;
    int16_t index;
    uint64_t published_ticks;
    int64_t values[4];
} Element;
static_assert(sizeof(Element) == 64, "the size of an IOReportElement");

typedef struct {
    uint64_t id;
    json_t *json;
} Channel;

static struct {
    ARRAY(Channel) channels; /* in the file's order */
    json_t *refused_groups;
} ioreport;

static uint64_t hash_text(uint64_t hash, const char *text) {
    do
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

static const char *driver_of(const json_t *channel) {
    return frame_text(channel, "driver", "other");
}

static uint64_t driver_id(const char *driver) {
    return (UINT64_C(1) << 32) + hash_text(1, driver) % 1000003;
}

/* A channel keeps its id from frame to frame, wherever it is listed. Twins differ by their order.
 */
void ioreport_refresh() {
    ioreport.channels.count = 0;
    ARRAY(uint64_t) taken = {};
    size_t index;
    json_t *json;
    json_array_foreach(machine_section(SECTION_IOREPORT), index, json) {
        uint64_t id = hash_text(1, driver_of(json));
        id = hash_text(id, frame_text(json, "group", ""));
        id = hash_text(id, frame_text(json, "subgroup", ""));
        id = hash_text(id, frame_text(json, "name", ""));
        size_t at = ARRAY_LOWER_BOUND(&taken, id);
        for (; at < taken.count && taken.items[at] == id; at++)
            id++;
        *ARRAY_INSERT(&taken, at) = id;
        *ARRAY_PUSH(&ioreport.channels) = (Channel){id, json};
    }
    ARRAY_FREE(&taken);
}

void ioreport_reset() {
    json_object_clear(ioreport.refused_groups);
}

void simmac_refuse_group(const char *group, bool refused) {
    KERNEL_LOCKED;
    if (!ioreport.refused_groups)
        ioreport.refused_groups = json_object();
    json_object_set_new(ioreport.refused_groups, group, json_boolean(refused));
}

static const char *text_of(CFTypeRef string) {
    return string ? CF_AS(CF_STRING, string)->bytes : "";
}

static CFMutableDictionaryRef legend_create(const Channel *channel) {
    CFMutableDictionaryRef legend = cf_dictionary();
    cf_set(legend, CHANNEL_ID, cf_integer((int64_t)channel->id));
    cf_set(legend, DRIVER, cf_string(driver_of(channel->json)));
    const CFStringRef labels[] = {GROUP, SUBGROUP, NAME, UNIT};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const char *label = frame_text(channel->json, text_of(labels[i]), "");
        if (*label)
            cf_set(legend, labels[i], cf_string(label));
    }
    const json_t *states = json_object_get(channel->json, "states");
    if (!json_is_array(states))
        return legend;
    CFMutableArrayRef names = cf_array();
    for (size_t i = 0; i < json_array_size(states); i++) {
        const char *name = json_string_value(json_array_get(json_array_get(states, i), 0));
        cf_append(names, name ? cf_string(name) : (CFTypeRef)kCFBooleanFalse);
    }
    cf_set(legend, STATE_NAMES, names);
    return legend;
}

static CFMutableDictionaryRef sample_create(const Channel *channel) {
    const json_t *states = json_object_get(channel->json, "states");
    const json_t *published = json_object_get(channel->json, "published_s");
    uint64_t period_ns = frame_seconds_ns(json_object_get(channel->json, "publish_every_s"));
    uint64_t at_ns = simulated_mac.awake_ns - (period_ns ? simulated_mac.awake_ns % period_ns : 0);
    bool is_state = json_is_array(states);
    size_t count = is_state ? json_array_size(states) : 1;

    Element *elements = alloc_zeroed(count, sizeof *elements);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = is_state ? json_array_get(json_array_get(states, i), 1)
                                       : json_object_get(channel->json, "value");
        elements[i] = (Element){
            .provider_id = driver_id(driver_of(channel->json)),
            .channel_id = channel->id,
            .format = is_state ? FORMAT_STATE : FORMAT_SIMPLE,
            .count = (uint16_t)count,
            .index = (int16_t)i,
            .published_ticks = ticks_from_ns(published ? frame_seconds_ns(published) : at_ns),
            .values[STATE_ID] = (int64_t)i,
        };
        elements[i].values[is_state ? STATE_TICKS : 0] =
            json_is_null(value) ? INT64_MIN : frame_number_at(value, at_ns);
    }
    CFMutableDictionaryRef sample = legend_create(channel);
    CFTypeRef data = cf_bytes(CF_DATA, elements, count * sizeof *elements);
    if (!json_is_null(published))
        CFDictionarySetValue(sample, RAW_ELEMENTS, data);
    cf_set(sample, ELEMENTS, data);
    free(elements);
    return sample;
}

static CFMutableDictionaryRef set_create(CFArrayRef channels) {
    CFMutableDictionaryRef set = cf_dictionary();
    cf_set(set, CHANNELS, channels);
    return set;
}

static CFArrayRef channels_of(CFDictionaryRef set) {
    return (CFArrayRef)CF_AS(CF_ARRAY, CFDictionaryGetValue(set, CHANNELS));
}

static uint64_t ChannelGetChannelID(CFDictionaryRef channel) {
    return (uint64_t)CF_AS(CF_NUMBER, CFDictionaryGetValue(channel, CHANNEL_ID))->integer;
}

/* Aborts if the dictionary is not a channel. */
static CFTypeRef channel_field(CFDictionaryRef channel, CFStringRef key) {
    ChannelGetChannelID(channel);
    return CFDictionaryGetValue(channel, key);
}

static CFMutableDictionaryRef copy_channels(Call call, CFStringRef group, CFStringRef subgroup) {
    KERNEL_LOCKED;
    if (call_fails(call, text_of(group)))
        return nullptr;
    CFMutableArrayRef found = cf_array();
    for (size_t i = 0; i < ioreport.channels.count; i++) {
        const json_t *json = ioreport.channels.items[i].json;
        if ((!group || strcmp(frame_text(json, "group", ""), text_of(group)) == 0) &&
            (!subgroup || strcmp(frame_text(json, "subgroup", ""), text_of(subgroup)) == 0))
            cf_append(found, legend_create(&ioreport.channels.items[i]));
    }
    if (CFArrayGetCount(found))
        return set_create(found);
    CFRelease(found);
    return nullptr;
}

static void check_zero(uint64_t arguments, const char *caller) {
    if (arguments)
        misuse("IOReport%s was given a value where 0 belongs", caller);
}

static CFMutableDictionaryRef CopyChannelsInGroup(CFStringRef group, CFStringRef subgroup,
                                                  uint64_t zero1, uint64_t zero2, uint64_t zero3) {
    check_zero(zero1 | zero2 | zero3, __func__);
    CF_AS(CF_STRING, group);
    return copy_channels(CALL_IOReportCopyChannelsInGroup, group, subgroup);
}

static CFMutableDictionaryRef CopyAllChannels(uint64_t zero1, uint64_t zero2) {
    check_zero(zero1 | zero2, __func__);
    return copy_channels(CALL_IOReportCopyAllChannels, nullptr, nullptr);
}

static int MergeChannels(CFMutableDictionaryRef into, CFDictionaryRef from, CFTypeRef zero) {
    KERNEL_LOCKED;
    check_zero((uintptr_t)zero, __func__);
    if (call_fails(CALL_IOReportMergeChannels, nullptr))
        return KERN_FAILURE;
    CFMutableArrayRef both = CFArrayCreateMutableCopy(nullptr, 0, channels_of(into));
    for (CFIndex i = 0; i < CFArrayGetCount(channels_of(from)); i++)
        CFArrayAppendValue(both, CFArrayGetValueAtIndex(channels_of(from), i));
    cf_set(into, CHANNELS, both);
    return 0;
}

static CFTypeRef CreateSubscription(void *zero1, CFMutableDictionaryRef desired,
                                    CFMutableDictionaryRef *subscribed, uint64_t zero2,
                                    CFTypeRef zero3) {
    KERNEL_LOCKED;
    check_zero((uintptr_t)zero1 | zero2 | (uintptr_t)zero3, __func__);
    CFArrayRef channels = channels_of(desired);
    size_t count = (size_t)CFArrayGetCount(channels);
    bool fails = call_fails(CALL_IOReportCreateSubscription, nullptr) || !count;
    uint64_t *ids = alloc_zeroed(count, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        CFDictionaryRef channel = CFArrayGetValueAtIndex(channels, (CFIndex)i);
        const char *group = text_of(channel_field(channel, GROUP));
        fails |= json_is_true(json_object_get(ioreport.refused_groups, group));
        ids[i] = ChannelGetChannelID(channel);
    }
    array_sort(ids, count, sizeof *ids, array_compare_keys);
    CFTypeRef subscription = fails ? nullptr : cf_bytes(CF_SUBSCRIPTION, ids, count * sizeof *ids);
    if (subscription)
        *subscribed = set_create(CFArrayCreateMutableCopy(nullptr, 0, channels));
    free(ids);
    return subscription;
}

static bool is_subscribed(const CfObject *subscription, uint64_t id) {
    const uint64_t *ids = (const void *)subscription->bytes;
    size_t count = subscription->size / sizeof *ids;
    size_t at = array_lower_bound(ids, count, sizeof *ids, id);
    return at < count && ids[at] == id;
}

static CFDictionaryRef CreateSamples(CFTypeRef subscription, CFMutableDictionaryRef subscribed,
                                     CFTypeRef zero) {
    KERNEL_LOCKED;
    check_zero((uintptr_t)zero, __func__);
    const CfObject *ids = CF_AS(CF_SUBSCRIPTION, subscription);
    CFArrayRef legends = channels_of(subscribed);
    bool fails = call_fails(CALL_IOReportCreateSamples, nullptr);
    CFMutableDictionaryRef touched = cf_dictionary();
    for (CFIndex i = 0; i < CFArrayGetCount(legends); i++) {
        CFDictionaryRef legend = CFArrayGetValueAtIndex(legends, i);
        CFStringRef driver = channel_field(legend, DRIVER);
        if (!is_subscribed(ids, ChannelGetChannelID(legend)))
            misuse("IOReportCreateSamples was given the channels of another subscription");
        if (CFDictionaryContainsKey(touched, driver))
            continue;
        CFDictionarySetValue(touched, driver, kCFBooleanTrue);
        calls_count_sample(text_of(driver));
        fails |= call_subject_fails(CALL_IOReportCreateSamples, text_of(driver));
    }
    CFRelease(touched);
    if (fails)
        return nullptr;
    CFMutableArrayRef samples = cf_array();
    for (size_t i = 0; i < ioreport.channels.count; i++)
        if (is_subscribed(ids, ioreport.channels.items[i].id))
            cf_append(samples, sample_create(&ioreport.channels.items[i]));
    return set_create(samples);
}

static size_t element_count(CFDictionaryRef sample) {
    CFTypeRef data = channel_field(sample, ELEMENTS);
    return data ? CF_AS(CF_DATA, data)->size / sizeof(Element) : 0;
}

static Element *elements_of(CFDictionaryRef sample) {
    return (void *)CF_AS(CF_DATA, channel_field(sample, ELEMENTS))->bytes;
}

static CFDictionaryRef difference_create(CFDictionaryRef before, CFDictionaryRef after) {
    size_t count = element_count(after);
    CFMutableDictionaryRef delta = CFDictionaryCreateMutableCopy(nullptr, 0, after);
    cf_set(delta, ELEMENTS, cf_bytes(CF_DATA, elements_of(after), count * sizeof(Element)));
    if (CFDictionaryContainsKey(delta, RAW_ELEMENTS))
        CFDictionarySetValue(delta, RAW_ELEMENTS, CFDictionaryGetValue(delta, ELEMENTS));
    for (size_t i = 0; i < count && i < element_count(before); i++) {
        Element *element = &elements_of(delta)[i];
        size_t slot = element->format == FORMAT_STATE ? STATE_TICKS : 0;
        int64_t earlier = elements_of(before)[i].values[slot];
        element->values[slot] = (int64_t)((uint64_t)element->values[slot] - (uint64_t)earlier);
    }
    return delta;
}

static CFDictionaryRef CreateSamplesDelta(CFDictionaryRef previous, CFDictionaryRef current,
                                          CFTypeRef zero) {
    KERNEL_LOCKED;
    check_zero((uintptr_t)zero, __func__);
    if (call_fails(CALL_IOReportCreateSamplesDelta, nullptr))
        return nullptr;
    CFMutableArrayRef deltas = cf_array();
    for (CFIndex i = 0; i < CFArrayGetCount(channels_of(current)); i++) {
        CFDictionaryRef after = CFArrayGetValueAtIndex(channels_of(current), i);
        for (CFIndex j = 0; j < CFArrayGetCount(channels_of(previous)); j++) {
            CFDictionaryRef before = CFArrayGetValueAtIndex(channels_of(previous), j);
            if (ChannelGetChannelID(before) == ChannelGetChannelID(after))
                cf_append(deltas, difference_create(before, after));
        }
    }
    return set_create(deltas);
}

#define LABEL_ACCESSOR(function, key) \
    static CFStringRef function(CFDictionaryRef channel) { \
        return channel_field(channel, key); \
    }
LABEL_ACCESSOR(ChannelGetGroup, GROUP)
LABEL_ACCESSOR(ChannelGetSubGroup, SUBGROUP)
LABEL_ACCESSOR(ChannelGetChannelName, NAME)
LABEL_ACCESSOR(ChannelGetUnitLabel, UNIT)
LABEL_ACCESSOR(ChannelGetDriverName, DRIVER)

static uint64_t ChannelGetDriverID(CFDictionaryRef channel) {
    return driver_id(text_of(channel_field(channel, DRIVER)));
}

/* The format is one byte, and nothing is promised of the others. */
static int ChannelGetFormat(CFDictionaryRef channel) {
    return 0x5a5a5a00 | (channel_field(channel, STATE_NAMES) ? FORMAT_STATE : FORMAT_SIMPLE);
}

static int64_t SimpleGetIntegerValue(CFDictionaryRef sample, void *zero) {
    check_zero((uintptr_t)zero, __func__);
    bool simple = element_count(sample) && !channel_field(sample, STATE_NAMES);
    return simple ? elements_of(sample)->values[0] : INT64_MIN;
}

static int StateGetCount(CFDictionaryRef channel) {
    CFArrayRef names = channel_field(channel, STATE_NAMES);
    return names ? (int)CFArrayGetCount(names) : 0;
}

static CFStringRef StateGetNameForIndex(CFDictionaryRef channel, int index) {
    CFTypeRef name = CFArrayGetValueAtIndex(channel_field(channel, STATE_NAMES), index);
    return name == kCFBooleanFalse ? nullptr : name;
}

static int64_t StateGetResidency(CFDictionaryRef sample, int index) {
    StateGetNameForIndex(sample, index); /* for its checks */
    return element_count(sample) ? elements_of(sample)[index].values[STATE_TICKS] : INT64_MIN;
}

#define SYMBOL(function) {"IOReport" #function, (void *)(function)}
const Symbol ioreport_symbols[] = {
    SYMBOL(CopyChannelsInGroup), SYMBOL(CopyAllChannels),      SYMBOL(MergeChannels),
    SYMBOL(CreateSubscription),  SYMBOL(CreateSamples),        SYMBOL(CreateSamplesDelta),
    SYMBOL(ChannelGetGroup),     SYMBOL(ChannelGetSubGroup),   SYMBOL(ChannelGetChannelName),
    SYMBOL(ChannelGetUnitLabel), SYMBOL(ChannelGetDriverName), SYMBOL(ChannelGetDriverID),
    SYMBOL(ChannelGetChannelID), SYMBOL(ChannelGetFormat),     SYMBOL(SimpleGetIntegerValue),
    SYMBOL(StateGetCount),       SYMBOL(StateGetNameForIndex), SYMBOL(StateGetResidency),
    {nullptr, nullptr},
};
