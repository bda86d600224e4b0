/* Where readings come from: a live source on its threads, or a recording. Everything here runs on
 * the loop. */
#pragma once

#include <uv.h>

#include "common/problem.h"
#include "daemon/source/request.h"

typedef struct Feed Feed;

/* A wish for a fresh reading. The caller owns it until it is answered or cancelled. */
typedef struct {
    unsigned wants;
    int32_t inspect_pid; /* or -1 */
    /* Runs after the reading has been delivered, and never before feed_wait has returned. */
    void (*answer)(void *context);
    void *context;
} FeedWait;

typedef ARRAY(FeedWait *) FeedWaits;

typedef struct {
    /* Something that it waits for may have changed. */
    void (*wake)(Feed *feed);
    /* The same at once, for a clock that a test has moved. */
    void (*check_clock)(Feed *feed);
    /* It frees itself as the loop runs out. */
    void (*stop)(Feed *feed);
} FeedKind;

struct Feed {
    const FeedKind *kind;

    /* Set by the owner: */
    void (*deliver)(void *context);
    void (*end)(void *context);
    void (*fail)(void *context, const Problem *problem);
    void *context;
    Follow follows[MAX_FOLLOWS];
    int watchers;             /* while there are any, the slow sources are read each second */
    uint64_t extra_period_ns; /* unless 0, processes are also read this often between ticks */

    /* Set by the feed: */
    const char *source_name;
    bool is_replay, simulated, all_processes;
    uint64_t interval_ns;
    Reading reading; /* the newest, with what was not due carried forward */
    bool has_reading;
    bool ended; /* no more will come */
    uint64_t missed_ticks;
    uint64_t lateness_max_ns;
    int reads_under_way;
    json_t *dump; /* while waits for one are answered; nullptr if there is none */

    FeedWaits queued, taken, dumps;
};

void feed_wait(Feed *feed, FeedWait *wait);
/* For a machine file instead of a reading. */
void feed_wait_for_dump(Feed *feed, FeedWait *wait);
void feed_cancel(Feed *feed, FeedWait *wait);

/* For the kinds of feed: */
/* Takes on the queued waits, and returns what they want. */
unsigned feed_take_waits(Feed *feed);
/* Delivers `reading`, then answers the waits that were taken on. */
void feed_deliver(Feed *feed);
void feed_answer(FeedWaits *waits);
void feed_finish(Feed *feed);
