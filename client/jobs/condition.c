#include "client/jobs/condition.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "client/show/format.h"
#include "common/duration.h"
#include "common/text.h"
#include "common/units.h"

constexpr int TEXT_BYTES = 400;
constexpr int MOST_LEVELS = 5;

/* A sign comes before those that it starts with. */
static const struct {
    const char *typed, *sign;
} signs[] = {
    {"<=", "<="}, {"=<", "<="}, {"\u2264", "<="}, {">=", ">="}, {"=>", ">="}, {"\u2265", ">="},
    {"!=", "!="}, {"==", "=="}, {"\u2260", "!="}, {"=", "=="},  {"<", "<"},   {">", ">"},
};

static const struct {
    MetricUnit unit;
    const char *suffix;
    double scale;
} suffixes[] = {
    {UNIT_PERCENT, "%", 1},       {UNIT_MHZ, "mhz", 1},        {UNIT_MHZ, "ghz", 1e3},
    {UNIT_WATTS, "w", 1},         {UNIT_WATTS, "mw", 1e-3},    {UNIT_CELSIUS, "c", 1},
    {UNIT_CELSIUS, "\u00b0c", 1}, {UNIT_CELSIUS, "\u00b0", 1}, {UNIT_RPM, "rpm", 1},
    {UNIT_JOULES, "j", 1},        {UNIT_JOULES, "mj", 1e-3},   {UNIT_JOULES, "kj", 1e3},
    {UNIT_JOULES, "wh", 3600},    {UNIT_JOULES, "mwh", 3.6},   {UNIT_JOULES, "kwh", 3.6e6},
    {UNIT_BYTES, "b", 1},         {UNIT_BYTES, "kb", 1e3},     {UNIT_BYTES, "mb", 1e6},
    {UNIT_BYTES, "gb", 1e9},      {UNIT_BYTES, "tb", 1e12},    {UNIT_BYTES, "kib", 0x1p10},
    {UNIT_BYTES, "mib", 0x1p20},  {UNIT_BYTES, "gib", 0x1p30}, {UNIT_BYTES, "tib", 0x1p40},
    {UNIT_BYTES, "k", 0x1p10},    {UNIT_BYTES, "m", 0x1p20},   {UNIT_BYTES, "g", 0x1p30},
};

static const Metric *find_metric(const char *name, const MetricTable *const *tables,
                                 Problem *problem) {
    Suggestion suggestion = {.typed = name};
    for (; *tables; tables++) {
        int index = metric_find(*tables, name);
        if (index >= 0)
            return &(*tables)->metrics[index];
        for (int i = 0; i < (*tables)->count; i++)
            text_suggest(&suggestion, (*tables)->metrics[i].name);
    }
    if (suggestion.best)
        problem_set(problem, "unknown metric \"%s\"; did you mean %s?", name, suggestion.best);
    else
        problem_set(problem, "unknown metric \"%s\"", name);
    return nullptr;
}

static double suffix_scale(MetricUnit unit, char *suffix) {
    size_t length = strlen(suffix);
    bool is_rate = unit == UNIT_BYTES_PER_SECOND || unit == UNIT_PER_SECOND;
    if (is_rate && length >= 2 && strcmp(suffix + length - 2, "/s") == 0)
        suffix[length - 2] = '\0';
    if (unit == UNIT_BYTES_PER_SECOND)
        unit = UNIT_BYTES;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (suffixes[i].unit == unit && strcmp(suffixes[i].suffix, suffix) == 0)
            return suffixes[i].scale;
    return suffix[0] ? (double)NAN : 1;
}

/* NAN if it is none. */
static double parse_limit(const Metric *metric, const char *text) {
    uint64_t duration_ns;
    if (metric->unit == UNIT_SECONDS && duration_parse(text, &duration_ns))
        return from_nano(duration_ns);
    for (int level = 0; metric->unit == UNIT_LEVEL && level < MOST_LEVELS; level++)
        if (strcmp(format_metric(metric, level).text, text) == 0)
            return level;
    char *end;
    double number = strtod(text, &end);
    if (end == text || strchr(text, 'x'))
        return NAN;
    char suffix[TEXT_BYTES];
    text_tidy(suffix, sizeof suffix, end);
    return number * suffix_scale(metric->unit, suffix);
}

static bool parse_one(Condition *condition, const char *typed, const MetricTable *const *tables,
                      Problem *problem) {
    char text[TEXT_BYTES];
    text_tidy(text, sizeof text, typed);
    size_t name_bytes = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    const char *rest = text + name_bytes;
    text_skip(&rest, " ");
    for (size_t i = 0; i < COUNT_OF(signs) && !condition->sign; i++)
        if (text_skip(&rest, signs[i].typed))
            condition->sign = signs[i].sign;
    text_skip(&rest, " ");
    if (name_bytes == 0 || !condition->sign || !*rest)
        return problem_set(problem,
                           "\"%s\" is not a condition: write 'METRIC < NUMBER', in quotes, with "
                           "<, <=, ==, !=, >= or >",
                           text);

    char name[TEXT_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)name_bytes, text);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    condition->metric = find_metric(name, tables, problem);
    if (!condition->metric)
        return false;
    condition->limit = parse_limit(condition->metric, rest);
    return isfinite(condition->limit) ||
           problem_set(problem, "\"%s\" is not a value of %s", rest, condition->metric->name);
}

/* Cuts `text` at its first separator, and returns what follows; nullptr if there is none. */
static char *split(char *text) {
    for (char *at = text; *at; at++) {
        const char *after = at;
        bool in_number = at[1] >= '0' && at[1] <= '9';
        if (text_skip(&after, " and ") || text_skip(&after, "&&") ||
            (!in_number && text_skip(&after, ","))) {
            *at = '\0';
            return at + (after - at);
        }
    }
    return nullptr;
}

bool conditions_parse(Conditions *conditions, const char *text, const MetricTable *const *tables,
                      Problem *problem) {
    char tidy[TEXT_BYTES];
    if (!text_tidy(tidy, sizeof tidy, text))
        return problem_set(problem, "a condition has at most %d bytes", TEXT_BYTES - 1);
    for (char *part = tidy, *next; part; part = next) {
        next = split(part);
        Condition condition = {};
        if (!parse_one(&condition, part, tables, problem))
            return false;
        *ARRAY_PUSH(conditions) = condition;
    }
    return true;
}

bool condition_holds(const Condition *condition, double value) {
    if (isnan(value))
        return false;
    if (condition->sign[0] == '!')
        return value != condition->limit;
    if (value == condition->limit)
        return condition->sign[1] == '=';
    return condition->sign[0] == (value < condition->limit ? '<' : '>');
}
