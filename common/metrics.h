/* The metric table. In memory an unknown value is NAN; in JSON it is null. */
#pragma once

#include <jansson.h>

typedef enum {
    UNIT_PERCENT,
    UNIT_MHZ,
    UNIT_WATTS,
    UNIT_CELSIUS,
    UNIT_RPM,
    UNIT_BYTES,
    UNIT_BYTES_PER_SECOND,
    UNIT_PER_SECOND,
    UNIT_SECONDS,
    UNIT_NANOSECONDS,
    UNIT_JOULES,
    UNIT_NANOJOULES,
    UNIT_COUNT,
    UNIT_LEVEL,
    UNIT_RATIO,
} MetricUnit;

typedef enum {
    KIND_GAUGE,   /* true at one moment */
    KIND_RATE,    /* a mean over a span */
    KIND_COUNTER, /* adds up */
} MetricKind;

constexpr int METRIC_DETAIL = 1;  /* given only with `detail`, and not kept in the history */
constexpr int METRIC_DERIVED = 2; /* no source reads it, and no recording holds it */

typedef struct {
    const char *name;
    const char *label; /* for people */
    MetricUnit unit;
    MetricKind kind;
    unsigned flags;
    const char *source;
    const char *help;
    const char *null_when;
} Metric;

typedef enum {
#define SYSTEM(id, ...) SYSTEM_##id,
#include "common/metrics.def"
    SYSTEM_METRIC_COUNT
} SystemMetric;

/* Of a process, in one window. */
typedef enum {
#define PROCESS(id, ...) PROCESS_##id,
#include "common/metrics.def"
    PROCESS_METRIC_COUNT
} ProcessMetric;

/* Of a process, over a range. */
typedef enum {
#define ACCOUNT(id, ...) ACCOUNT_##id,
#include "common/metrics.def"
    ACCOUNT_METRIC_COUNT
} AccountMetric;

/* Of a process, since it started. */
typedef enum {
#define LIFETIME(id, ...) LIFETIME_##id,
#include "common/metrics.def"
    LIFETIME_METRIC_COUNT
} LifetimeMetric;

typedef struct {
    const char *name;
    const Metric *metrics;
    int count;
} MetricTable;

extern const MetricTable system_metrics, process_metrics, account_metrics, lifetime_metrics;

/* The index of `name`, whatever its letter case, or -1. */
int metric_find(const MetricTable *table, const char *name);
/* The name in the table that `name` most likely meant, or nullptr. */
const char *metric_suggest(const MetricTable *table, const char *name);
const char *metric_unit_name(MetricUnit unit);
bool metric_unit_is_whole(MetricUnit unit);
const char *metric_kind_name(MetricKind kind);
/* A new reference: an integer for whole units, else at most six decimals. Null for NAN, and from
 * 2^53 up, where a client that reads doubles would get another number. */
json_t *metric_json(MetricUnit unit, double value);
