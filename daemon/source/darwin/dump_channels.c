#include "daemon/source/darwin/dump_channels.h"

#include <string.h>

#include "common/text.h"

/* These keep a dump small enough for one reply. A real one is far smaller. */
constexpr int MOST_STATES = 40000;
constexpr int MOST_CHANNELS = 4096;

static bool is_about_processors(const char *group) {
    return strstr(group, "GPU") || strstr(group, "CPU");
}

static bool counts_energy(const char *group, const char *unit) {
    size_t length = strlen(unit);
    return strstr(group, "Energy") || (length > 0 && unit[length - 1] == 'J');
}

static int any_role(const char *name) {
    return name[0] ? 0 : ROLE_NONE;
}

static void add_group(DumpedChannels *channels, const char *group) {
    size_t count = channels->subscription.query_count;
    for (size_t i = 0; i < count; i++)
        if (strcmp(channels->groups[i], group) == 0)
            return;
    if (count == MAX_QUERIES)
        return;
    text_copy(channels->groups[count], NAME_BYTES, group, strlen(group));
    channels->queries[count] = (ChannelQuery){channels->groups[count], nullptr, any_role};
    channels->subscription.query_count++;
}

static void consider_channel(const char *group, const char *unit, void *channels) {
    if (is_about_processors(group) || counts_energy(group, unit))
        add_group(channels, group);
}

void dump_channels_init(DumpedChannels *channels, uint64_t now_ns) {
    /* Those that the source reads come first, so that no limit cuts them. */
    static const char *const known[] = {"Energy Model", "GPU Stats", "CPU Stats", "PMP"};
    channels->subscription = (Subscription){.queries = channels->queries};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        add_group(channels, known[i]);
    subscription_survey(&channels->subscription, consider_channel, channels);
    subscription_sample(&channels->subscription, now_ns);
}

void dump_channels_finish(DumpedChannels *channels) {
    subscription_finish(&channels->subscription);
}

static json_t *states_json(const StateCounters *states) {
    json_t *list = json_array();
    for (size_t i = 0; i < states->count; i++)
        json_array_append_new(
            list, json_pack("[sI]", states->items[i].name, (json_int_t)states->items[i].ticks));
    return list;
}

/* The simulator counts samples by these names. */
static const char *driver_of(const char *group, const Channel *channel) {
    if (strstr(group, "GPU") || strcmp(channel->name, "GPU Energy") == 0)
        return "gpu";
    return strncmp(group, "PMP", 3) == 0 ? "pmp" : "pmgr";
}

/* nullptr for all but energies and the processors' states: the GPU's driver names some of its plain
 * counters after the programs that made it restart. */
static json_t *channel_json(Subscription *subscription, const Channel *channel) {
    const char *group = subscription->queries[channel->query].group;
    char unit[LABEL_BYTES];
    channel_unit(subscription, channel, unit);
    StateCounters states;
    bool has_states = channel_states(subscription, channel, &states);
    if (!channel->sampled ||
        !(counts_energy(group, unit) || (has_states && is_about_processors(group))))
        return nullptr;
    uint64_t published_ns = channel_published_ns(subscription, channel);
    json_t *published = published_ns == UNREAD ? json_null() : json_real(from_nano(published_ns));
    json_t *entry = json_pack("{ss ss ss ss ss so}", "driver", driver_of(group, channel), "group",
                              group, "subgroup", channel->subgroup, "name", channel->name, "unit",
                              unit, "published_s", published);
    uint64_t value = 0;
    if (has_states)
        json_object_set_new(entry, "states", states_json(&states));
    else if (channel_value(subscription, channel, &value))
        json_object_set_new(entry, "value", json_integer((json_int_t)value));
    else
        json_object_set_new(entry, "value", json_null());
    return entry;
}

json_t *dump_channels(DumpedChannels *channels, uint64_t now_ns) {
    Subscription *subscription = &channels->subscription;
    subscription_sample(subscription, now_ns);
    json_t *list = json_array();
    size_t states = 0;
    for (size_t i = 0; i < subscription->channels.count; i++) {
        if (states > MOST_STATES || json_array_size(list) == MOST_CHANNELS)
            break;
        json_t *entry = channel_json(subscription, &subscription->channels.items[i]);
        states += json_array_size(json_object_get(entry, "states"));
        if (entry)
            json_array_append_new(list, entry);
    }
    return list;
}
