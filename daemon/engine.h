/* The straight line from a reading to the past: feed, meter, jobs, counters, history. Methods read
 * all of it. */
#pragma once

#include "daemon/history/counters.h"
#include "daemon/history/history.h"
#include "daemon/jobs/jobs.h"
#include "daemon/sampler/feed.h"

typedef enum {
    NEWS_READING, /* that closed no window */
    NEWS_SAMPLE,
    NEWS_END, /* of a replay */
} News;

/* The caller owns it until it has stopped listening, which it may do from `hear`. */
typedef struct {
    void (*hear)(void *context, News news);
    void *context;
} Listener;

typedef struct {
    Feed *feed;
    Meter meter;
    Jobs jobs;
    Counters counters;
    History history;
    uint64_t sampled_elapsed_ns; /* when the newest sample was made, by the source's clock */
    ARRAY(Listener *) listeners;
} Engine;

void engine_take_reading(Engine *engine);
void engine_tell(Engine *engine, News news);
void engine_listen(Engine *engine, Listener *listener);
void engine_stop_listening(Engine *engine, Listener *listener);
void engine_finish(Engine *engine);

/* Moments of the past are kept on the elapsed clock, and shown by the newest reading's wall clock.
 */
double engine_time_s(const Engine *engine, int64_t elapsed_ns); /* NAN for NO_TIME */
int64_t engine_elapsed_ns(const Engine *engine, double time_s);
