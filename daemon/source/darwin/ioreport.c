#include "daemon/source/darwin/ioreport.h"

#include <dlfcn.h>
#include <string.h>

#define CHANNELS_KEY CFSTR("IOReportChannels")

static bool load_symbol(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
    return symbol != nullptr;
}

/* Loaded here and not linked, so that a system without one of its calls loses these metrics only.
 */
static bool load_library(Subscription *subscription) {
    if (subscription->library)
        return true;
    void *library = dlopen(IOREPORT_PATH, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
#define LOAD(name) load_symbol(library, "IOReport" #name, (void *)&subscription->calls.name)
    if (LOAD(CopyChannelsInGroup) && LOAD(CopyAllChannels) && LOAD(CreateSubscription) &&
        LOAD(CreateSamples) && LOAD(ChannelGetGroup) && LOAD(ChannelGetSubGroup) &&
        LOAD(ChannelGetChannelName) && LOAD(ChannelGetUnitLabel) && LOAD(ChannelGetDriverID) &&
        LOAD(ChannelGetFormat) && LOAD(SimpleGetIntegerValue) && LOAD(StateGetCount) &&
        LOAD(StateGetNameForIndex) && LOAD(StateGetResidency))
        subscription->library = library;
    else
        dlclose(library);
#undef LOAD
    return subscription->library != nullptr;
}

/* Drivers pad their labels with spaces. */
static bool copy_label(CFStringRef label, char *text, size_t text_bytes) {
    cf_text(label, text, text_bytes);
    size_t start = strspn(text, " ");
    size_t end = strlen(text);
    while (end > start && text[end - 1] == ' ')
        end--;
    memmove(text, text + start, end - start);
    text[end - start] = '\0';
    return end > start;
}

/* False if no query wants it. */
static bool describe_channel(const Subscription *subscription, CFTypeRef entry, Channel *channel) {
    if (!cf_is_dictionary(entry))
        return false;
    const IOReportCalls *calls = &subscription->calls;
    char group[NAME_BYTES];
    *channel = (Channel){.driver_id = calls->ChannelGetDriverID(entry), .role = ROLE_NONE};
    copy_label(calls->ChannelGetGroup(entry), group, sizeof group);
    copy_label(calls->ChannelGetSubGroup(entry), channel->subgroup, sizeof channel->subgroup);
    copy_label(calls->ChannelGetChannelName(entry), channel->name, sizeof channel->name);
    for (size_t i = 0; i < subscription->query_count && channel->role == ROLE_NONE; i++) {
        const ChannelQuery *query = &subscription->queries[i];
        channel->query = i;
        if (strcmp(group, query->group) == 0)
            channel->role = query->role_of(channel->name);
    }
    return channel->role != ROLE_NONE;
}

static CFDictionaryRef copy_listing(const Subscription *subscription, const ChannelQuery *query) {
    CFStringRef group = CFStringCreateWithCString(nullptr, query->group, kCFStringEncodingUTF8);
    CFStringRef subgroup =
        query->subgroup ? CFStringCreateWithCString(nullptr, query->subgroup, kCFStringEncodingUTF8)
                        : nullptr;
    CFDictionaryRef listing = subscription->calls.CopyChannelsInGroup(group, subgroup, 0, 0, 0);
    cf_release(group);
    cf_release(subgroup);
    return listing;
}

/* Adds the wanted channels of a listing to the subscription's own and to `entries`. */
static bool choose_channels(Subscription *subscription, CFDictionaryRef listing,
                            CFMutableArrayRef entries) {
    CFTypeRef listed = cf_member(listing, CHANNELS_KEY);
    size_t count_before = subscription->channels.count;
    for (CFIndex i = 0; i < cf_array_count(listed); i++) {
        CFTypeRef entry = CFArrayGetValueAtIndex(listed, i);
        Channel channel;
        if (describe_channel(subscription, entry, &channel)) {
            *ARRAY_PUSH(&subscription->channels) = channel;
            CFArrayAppendValue(entries, entry);
        }
    }
    return subscription->channels.count > count_before;
}

static void unsubscribe(Subscription *subscription) {
    cf_release(subscription->handle);
    cf_release(subscription->subscribed);
    cf_release(subscription->desired);
    subscription->handle = nullptr;
    subscription->subscribed = subscription->desired = nullptr;
}

/* Replaces the subscription, unless the new one is refused. The old one is held until then, since
 * a driver may count only while somebody listens. */
static bool subscribe_to(Subscription *subscription, CFDictionaryRef listing, CFArrayRef entries,
                         unsigned queries) {
    CFMutableArrayRef chosen = CFArrayCreateMutable(nullptr, 0, &kCFTypeArrayCallBacks);
    for (size_t i = 0; i < subscription->channels.count; i++)
        if (queries & 1U << subscription->channels.items[i].query)
            CFArrayAppendValue(chosen, CFArrayGetValueAtIndex(entries, (CFIndex)i));
    CFMutableDictionaryRef desired = CFDictionaryCreateMutableCopy(nullptr, 0, listing);
    CFDictionarySetValue(desired, CHANNELS_KEY, chosen);

    CFMutableDictionaryRef subscribed = nullptr;
    CFTypeRef handle =
        subscription->calls.CreateSubscription(nullptr, desired, &subscribed, 0, nullptr);
    CFRelease(chosen);
    if (!handle || !subscribed) {
        cf_release(handle);
        cf_release(subscribed);
        CFRelease(desired);
        return false;
    }
    unsubscribe(subscription);
    subscription->handle = handle;
    subscription->desired = desired;
    subscription->subscribed = subscribed;
    subscription->accepted_queries = queries;
    return true;
}

static void subscribe(Subscription *subscription) {
    CFMutableArrayRef entries = CFArrayCreateMutable(nullptr, 0, &kCFTypeArrayCallBacks);
    CFDictionaryRef model = nullptr; /* a listing, for whatever it holds beside the channels */
    unsigned listed = 0;
    subscription->channels.count = 0;
    for (size_t i = 0; i < subscription->query_count; i++) {
        CFDictionaryRef listing = copy_listing(subscription, &subscription->queries[i]);
        if (choose_channels(subscription, listing, entries)) {
            listed |= 1U << i;
            model = model ? model : CFRetain(listing);
        }
        cf_release(listing);
    }

    subscription->listed_queries = listed;
    subscription->accepted_queries = 0;
    if (listed && !subscribe_to(subscription, model, entries, listed))
        for (unsigned query = 1; query <= listed; query <<= 1)
            if (listed & query)
                subscribe_to(subscription, model, entries, subscription->accepted_queries | query);
    if (!subscription->accepted_queries)
        unsubscribe(subscription);
    cf_release(model);
    CFRelease(entries);
}

/* A sample may drop channels or change their order, and a name may occur twice. */
static void assign_sampled(Subscription *subscription, CFTypeRef entry) {
    Channel sampled;
    if (!describe_channel(subscription, entry, &sampled))
        return;
    for (size_t i = 0; i < subscription->channels.count; i++) {
        Channel *channel = &subscription->channels.items[i];
        if (!channel->sampled && channel->query == sampled.query &&
            channel->driver_id == sampled.driver_id && strcmp(channel->name, sampled.name) == 0 &&
            strcmp(channel->subgroup, sampled.subgroup) == 0) {
            channel->sampled = entry;
            return;
        }
    }
}

void subscription_sample(Subscription *subscription, uint64_t now_ns) {
    if ((!subscription->handle || subscription->lacking) &&
        retry_due(&subscription->retry, now_ns) && load_library(subscription))
        subscribe(subscription);

    for (size_t i = 0; i < subscription->channels.count; i++)
        subscription->channels.items[i].sampled = nullptr;
    cf_release(subscription->sample);
    subscription->sample = nullptr;
    if (subscription->handle)
        subscription->sample = subscription->calls.CreateSamples(subscription->handle,
                                                                 subscription->subscribed, nullptr);
    CFTypeRef entries = cf_member(subscription->sample, CHANNELS_KEY);
    for (CFIndex i = 0; i < cf_array_count(entries); i++)
        assign_sampled(subscription, CFArrayGetValueAtIndex(entries, i));
}

void subscription_survey(Subscription *subscription, ChannelVisitor *visit, void *context) {
    const IOReportCalls *calls = &subscription->calls;
    CFDictionaryRef listing = load_library(subscription) ? calls->CopyAllChannels(0, 0) : nullptr;
    CFTypeRef entries = cf_member(listing, CHANNELS_KEY);
    for (CFIndex i = 0; i < cf_array_count(entries); i++) {
        CFTypeRef entry = CFArrayGetValueAtIndex(entries, i);
        char group[NAME_BYTES];
        char unit[LABEL_BYTES];
        if (cf_is_dictionary(entry) &&
            copy_label(calls->ChannelGetGroup(entry), group, sizeof group)) {
            copy_label(calls->ChannelGetUnitLabel(entry), unit, sizeof unit);
            visit(group, unit, context);
        }
    }
    cf_release(listing);
}

void subscription_note_lacking(Subscription *subscription, unsigned lacking, uint64_t now_ns) {
    /* A new loss does not wait behind something that this Mac never had. */
    if (lacking & ~subscription->lacking)
        subscription->retry = (Retry){};
    subscription->lacking = lacking;
    subscription->ever_met |= ~lacking;
    subscription->retry.has_worked = (lacking & subscription->ever_met) != 0;
    if (!lacking || retry_due(&subscription->retry, now_ns))
        retry_note(&subscription->retry, !lacking, now_ns);
}

void subscription_fail(const Subscription *subscription, size_t query, const char *wanted,
                       Reading *reading, int part) {
    const char *group = subscription->queries[query].group;
    unsigned bit = 1U << query;
    if (!subscription->library)
        reading_fail(reading, part, "the IOReport library could not be loaded");
    else if (subscription->listed_queries & ~subscription->accepted_queries & bit)
        reading_fail(reading, part, "IOReport refused a subscription to \"%s\"", group);
    else if (subscription->accepted_queries & bit && !subscription->sample)
        reading_fail(reading, part, "IOReport gave no sample of \"%s\"", group);
    else
        reading_fail(reading, part, "IOReport's \"%s\" has no valid %s", group, wanted);
}

void subscription_finish(Subscription *subscription) {
    cf_release(subscription->sample);
    unsubscribe(subscription);
    ARRAY_FREE(&subscription->channels);
    if (subscription->library)
        dlclose(subscription->library);
}

static bool has_format(const Subscription *subscription, const Channel *channel, int format) {
    return channel->sampled &&
           (subscription->calls.ChannelGetFormat(channel->sampled) & UINT8_MAX) == format;
}

bool channel_value(const Subscription *subscription, const Channel *channel, uint64_t *value) {
    int64_t found = IOREPORT_INVALID_VALUE;
    if (has_format(subscription, channel, IOREPORT_SIMPLE))
        found = subscription->calls.SimpleGetIntegerValue(channel->sampled, nullptr);
    *value = (uint64_t)found;
    return found >= 0;
}

bool channel_states(const Subscription *subscription, const Channel *channel,
                    StateCounters *states) {
    if (!has_format(subscription, channel, IOREPORT_STATES))
        return false;
    const IOReportCalls *calls = &subscription->calls;
    int count = calls->StateGetCount(channel->sampled);
    states->count = 0;
    for (int i = 0; i < count; i++) {
        int64_t ticks = calls->StateGetResidency(channel->sampled, i);
        if (ticks == 0 && count > MAX_STATES) /* Those never entered make room for the rest. */
            continue;
        if (ticks < 0 || states->count == MAX_STATES)
            return false;
        StateCounter *state = &states->items[states->count++];
        state->ticks = (uint64_t)ticks;
        if (!copy_label(calls->StateGetNameForIndex(channel->sampled, i), state->name,
                        sizeof state->name))
            return false;
    }
    return states->count > 0;
}

void channel_unit(const Subscription *subscription, const Channel *channel,
                  char unit[LABEL_BYTES]) {
    copy_label(channel->sampled ? subscription->calls.ChannelGetUnitLabel(channel->sampled)
                                : nullptr,
               unit, LABEL_BYTES);
}

uint64_t channel_published_ns(Subscription *subscription, const Channel *channel) {
    IOReportRawElement element;
    CFTypeRef elements = cf_member(channel->sampled, CFSTR("RawElements"));
    if (!cf_data_entry(elements, 0, &element, sizeof element) || element.published_ticks == 0)
        return UNREAD;
    return timebase_ns(&subscription->timebase, element.published_ticks);
}
