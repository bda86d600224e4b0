/* A subscription to chosen IOReport channels.
 *
 * A sample costs a millisecond or more for each driver, whatever the number of channels. So groups
 * share one subscription, and a group that is refused is left out of it. */
#pragma once

#include "daemon/source/darwin/cf.h"
#include "daemon/source/darwin/private.h"
#include "daemon/source/darwin/retry.h"
#include "daemon/source/darwin/system.h"

constexpr int MAX_QUERIES = 24;
constexpr int ROLE_NONE = -1;

typedef struct {
    const char *group;
    const char *subgroup; /* nullptr for all */
    /* What the caller wants a channel for, or ROLE_NONE. */
    int (*role_of)(const char *name);
} ChannelQuery;

typedef struct {
    size_t query;
    int role;
    uint64_t driver_id;
    char subgroup[NAME_BYTES];
    char name[NAME_BYTES];
    CFDictionaryRef sampled; /* nullptr if the latest sample lacks it */
} Channel;

/* Start from one that is zeroed but for the queries. */
typedef struct {
    const ChannelQuery *queries;
    size_t query_count;
    ARRAY(Channel) channels; /* all that were subscribed to */

    void *library;
    IOReportCalls calls;
    CFTypeRef handle;
    CFMutableDictionaryRef desired; /* kept, since nothing says that the library retains it */
    CFMutableDictionaryRef subscribed;
    CFDictionaryRef sample;
    unsigned listed_queries; /* these two have a bit for each query */
    unsigned accepted_queries;
    unsigned lacking; /* these two have the caller's bits */
    unsigned ever_met;
    Retry retry;
    Timebase timebase;
} Subscription;

void subscription_finish(Subscription *subscription);

/* Visits every channel of this Mac, whatever the queries. There are thousands, so this is slow. */
typedef void ChannelVisitor(const char *group, const char *unit, void *context);
void subscription_survey(Subscription *subscription, ChannelVisitor *visit, void *context);

/* Subscribes if that is due, and samples. */
void subscription_sample(Subscription *subscription, uint64_t now_ns);
/* After each sample, tells which of the caller's needs it did not meet, as any bits of the caller's
 * choice. While there are some, the channels are looked for again now and then. */
void subscription_note_lacking(Subscription *subscription, unsigned lacking, uint64_t now_ns);
/* Fails a part that had to come from this query, with the first thing that went wrong. */
void subscription_fail(const Subscription *subscription, size_t query, const char *wanted,
                       Reading *reading, int part);

/* Of the latest sample. False for a channel that is missing, invalid or of another format. */
bool channel_value(const Subscription *subscription, const Channel *channel, uint64_t *value);
bool channel_states(const Subscription *subscription, const Channel *channel,
                    StateCounters *states);
/* Empty if it states none. */
void channel_unit(const Subscription *subscription, const Channel *channel, char unit[LABEL_BYTES]);
/* When the driver last updated it, on the awake clock, or UNREAD. */
uint64_t channel_published_ns(Subscription *subscription, const Channel *channel);
