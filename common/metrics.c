#include "common/metrics.h"

#include <strings.h>

#include "common/text.h"

static const Metric system_rows[] = {
#define SYSTEM(id, ...) {__VA_ARGS__},
#include "common/metrics.def"
};

static const Metric process_rows[] = {
#define PROCESS(id, ...) {__VA_ARGS__},
#include "common/metrics.def"
};

static const Metric account_rows[] = {
#define ACCOUNT(id, ...) {__VA_ARGS__},
#include "common/metrics.def"
};

static const Metric lifetime_rows[] = {
#define LIFETIME(id, ...) {__VA_ARGS__},
#include "common/metrics.def"
};

const MetricTable system_metrics = {"system", system_rows, SYSTEM_METRIC_COUNT};
const MetricTable process_metrics = {"process", process_rows, PROCESS_METRIC_COUNT};
const MetricTable account_metrics = {"range", account_rows, ACCOUNT_METRIC_COUNT};
const MetricTable lifetime_metrics = {"lifetime", lifetime_rows, LIFETIME_METRIC_COUNT};

static const struct {
    const char *name;
    bool whole;
} units[] = {
    [UNIT_PERCENT] = {"percent", false},
    [UNIT_MHZ] = {"MHz", false},
    [UNIT_WATTS] = {"W", false},
    [UNIT_CELSIUS] = {"Celsius", false},
    [UNIT_RPM] = {"rpm", false},
    [UNIT_BYTES] = {"bytes", true},
    [UNIT_BYTES_PER_SECOND] = {"bytes/s", false},
    [UNIT_PER_SECOND] = {"1/s", false},
    [UNIT_SECONDS] = {"s", false},
    [UNIT_NANOSECONDS] = {"ns", true},
    [UNIT_JOULES] = {"J", false},
    [UNIT_NANOJOULES] = {"nJ", true},
    [UNIT_COUNT] = {"count", false},
    [UNIT_LEVEL] = {"level", false},
    [UNIT_RATIO] = {"ratio", false},
};

int metric_find(const MetricTable *table, const char *name) {
    for (int i = 0; i < table->count; i++)
        if (strcasecmp(table->metrics[i].name, name) == 0)
            return i;
    return -1;
}

const char *metric_suggest(const MetricTable *table, const char *name) {
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < table->count; i++)
        text_suggest(&suggestion, table->metrics[i].name);
    return suggestion.best;
}

const char *metric_unit_name(MetricUnit unit) {
    return units[unit].name;
}

const char *metric_kind_name(MetricKind kind) {
    static const char *const names[] = {
        [KIND_GAUGE] = "gauge", [KIND_RATE] = "rate", [KIND_COUNTER] = "counter"};
    return names[kind];
}

bool metric_unit_is_whole(MetricUnit unit) {
    return units[unit].whole;
}
