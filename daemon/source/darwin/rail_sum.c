#include "daemon/source/darwin/rail_sum.h"

#include <string.h>

/* Dies publish within a millisecond of each other. One that is this far behind has stopped. */
constexpr uint64_t STOPPED_DIE_NS = 15 * NS_PER_S;

static const struct {
    const char *stem;
    const char *description;
} rails[RAIL_COUNT] = {
    [RAIL_GPU] = {"GPU Energy", "channel for the GPU's energy"},
    [RAIL_CPU] = {"CPU Energy", "channel for the CPU's energy"},
    [RAIL_ANE] = {"ANE", "channel for the Neural Engine's energy"},
    [RAIL_DRAM] = {"DRAM", "channel for the memory's energy"},
};

/* A rail's stem, numbered or not: ANE, ANE0, ANE0_1, DIE_1_CPU Energy. */
int rail_of_channel(const char *name) {
    static const char numbering[] = "0123456789_";
    if (strncmp(name, "DIE_", 4) == 0)
        name += 4 + strspn(name + 4, numbering);
    for (int rail = 0; rail < RAIL_COUNT; rail++) {
        size_t length = strlen(rails[rail].stem);
        if (strncmp(name, rails[rail].stem, length) == 0 &&
            name[length + strspn(name + length, numbering)] == '\0')
            return rail;
    }
    return ROLE_NONE;
}

/* An unnumbered channel is the whole rail, so numbered ones beside it are its parts. */
static size_t find_channels(const Subscription *subscription, size_t query, Rail rail,
                            const Channel *found[MAX_RAIL_CHANNELS]) {
    size_t count = 0;
    bool whole_seen = false;
    for (size_t i = 0; i < subscription->channels.count; i++) {
        const Channel *channel = &subscription->channels.items[i];
        if (channel->query != query || channel->role != (int)rail)
            continue;
        bool whole = strcmp(channel->name, rails[rail].stem) == 0;
        if (whole && !whole_seen)
            count = 0;
        whole_seen |= whole;
        if (whole != whole_seen)
            continue;
        if (count == MAX_RAIL_CHANNELS)
            return 0;
        found[count++] = channel;
    }
    return count;
}

bool rail_is_listed(const Subscription *subscription, size_t query, Rail rail) {
    const Channel *found[MAX_RAIL_CHANNELS];
    return find_channels(subscription, query, rail, found) > 0;
}

/* 0 for a unit that is not known: a guess would be wrong by a factor of 1000. */
static uint64_t nj_per_unit(const char *unit) {
    static const char *const units[] = {"nJ", "uJ", "mJ", "J"};
    uint64_t nj = 1;
    for (size_t i = 0; i < COUNT_OF(units); i++, nj *= 1000)
        if (strcmp(unit, units[i]) == 0)
            return nj;
    return 0;
}

/* Whether every channel of `fresh` carries on one of `previous`. */
static bool continues(const RailSum *fresh, const RailSum *previous) {
    unsigned paired = 0;
    for (size_t i = 0; i < fresh->count; i++) {
        size_t j = 0;
        while (j < previous->count &&
               (paired & 1U << j ||
                previous->channels[j].driver_id != fresh->channels[i].driver_id ||
                strcmp(previous->channels[j].name, fresh->channels[i].name) != 0))
            j++;
        if (j == previous->count || fresh->channels[i].nj < previous->channels[j].nj)
            return false;
        paired |= 1U << j;
    }
    return true;
}

/* A channel that joins brings its whole past with it, and one die's reset can hide behind the
 * other's growth. The sum is then made to fall, which tells the meter to take a new baseline. */
static void carry_on(RailSum *sum, RailSum *fresh, uint64_t total_nj) {
    if (sum->count == 0 || continues(fresh, sum))
        fresh->origin_nj = sum->origin_nj;
    else
        fresh->origin_nj = total_nj < sum->nj ? 0 : total_nj;
    fresh->nj = total_nj - fresh->origin_nj;
    *sum = *fresh;
}

static bool read_channel_nj(const Subscription *subscription, const Channel *channel, Rail rail,
                            Reading *reading, uint64_t *nj) {
    int part = PART_RAIL + (int)rail;
    uint64_t value = 0;
    char unit[LABEL_BYTES];
    channel_unit(subscription, channel, unit);
    uint64_t scale = nj_per_unit(unit);
    if (!channel_value(subscription, channel, &value) || (scale && value > INT64_MAX / scale)) {
        subscription_fail(subscription, channel->query, rails[rail].description, reading, part);
        return false;
    }
    if (!scale)
        reading_fail(reading, part, "IOReport gives \"%s\" in the unknown unit \"%s\"",
                     channel->name, unit);
    *nj = value * scale;
    return scale != 0;
}

bool rail_sum_read(RailSum *sum, Subscription *subscription, size_t query, Rail rail,
                   Reading *reading) {
    int part = PART_RAIL + (int)rail;
    const Channel *found[MAX_RAIL_CHANNELS];
    RailSum fresh = {.count = find_channels(subscription, query, rail, found)};
    if (fresh.count == 0) {
        subscription_fail(subscription, query, rails[rail].description, reading, part);
        return false;
    }

    uint64_t total_nj = 0;
    uint64_t oldest_ns = UNREAD;
    uint64_t newest_ns = 0; /* UNREAD if any is */
    for (size_t i = 0; i < fresh.count; i++) {
        if (!read_channel_nj(subscription, found[i], rail, reading, &fresh.channels[i].nj))
            return false;
        fresh.channels[i].driver_id = found[i]->driver_id;
        memcpy(fresh.channels[i].name, found[i]->name, NAME_BYTES);
        total_nj += fresh.channels[i].nj;
        uint64_t published_ns = channel_published_ns(subscription, found[i]);
        oldest_ns = min_u64(oldest_ns, published_ns);
        newest_ns = max_u64(newest_ns, published_ns);
    }
    if (fresh.count < sum->count ||
        (newest_ns != UNREAD && newest_ns - oldest_ns > STOPPED_DIE_NS)) {
        reading_fail(reading, part, "one die's %s has stopped", rails[rail].description);
        return false;
    }
    carry_on(sum, &fresh, total_nj);
    reading_set_rail(reading, rail, sum->nj, newest_ns);
    return true;
}
