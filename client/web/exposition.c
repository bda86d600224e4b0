#include "client/web/exposition.h"

#include <string.h>

#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/terminal.h"
#include "common/buffer.h"

constexpr int STALE_INTERVALS = 3;
constexpr int STALE_SLACK_S = 5;

typedef struct {
    const char *suffix, *base_suffix;
    double factor;
} BaseUnit;

static const BaseUnit base_units[] = {
    {"_percent", "_ratio", 0.01},
    {"_mhz", "_hertz", 1e6},
    {"_w", "_watts", 1},
    {"_c", "_celsius", 1},
    {"_rpm", "_revolutions_per_second", 1.0 / 60},
    {"_s", "_seconds", 1},
    {"_j", "_joules", 1},
    {"_bytes_max", "_max_bytes", 1},
    {"", "", 1},
};

/* A counter that stood still because it could not be read would pass for a machine at rest, so it
 * is left out unless all that it needs, system metrics or sources, is known now. */
typedef struct {
    const char *counter;
    const char *of_machine, *of_processes[3];
} Needs;

static const Needs counter_needs[] = {
    {"gpu_time_s", "clients", {"clients"}},
    {"gpu_energy_j", "gpu_power_w", {"clients", "gpu_power_w"}},
    {"cpu_time_s", "processes", {"processes"}},
    {"cpu_energy_j", "cpu_power_w", {"processes"}},
    {"energy_j", nullptr, {"clients", "gpu_power_w", "processes"}},
    {"gpu_throttled_s", "gpu_throttled_percent", {}},
    {"ane_energy_j", "ane_power_w", {}},
    {"dram_energy_j", "dram_power_w", {}},
    {"system_energy_j", "system_power_w", {}},
};

#define COUNTER(key, meaning) {.name = (key), .kind = KIND_COUNTER, .help = (meaning)}

/* The machine's totals are measured, where the account table's rows of these names are shares. */
static const Metric totals[] = {
    COUNTER("gpu_time_s", "GPU time of all processes"),
    COUNTER("gpu_throttled_s", "Time in which a limiter of the GPU was reported"),
    COUNTER("gpu_energy_j", "Energy of the GPU"),
    COUNTER("cpu_energy_j", "Energy of the CPU"),
    COUNTER("ane_energy_j", "Energy of the Neural Engine"),
    COUNTER("dram_energy_j", "Energy of the memory"),
    COUNTER("system_energy_j", "Energy of the whole machine, display included"),
};
static const Metric tracked_cpu = COUNTER("cpu_time_s", "CPU time of the tracked processes");
static const Metric awake = COUNTER("awake_s", "Time measured, which leaves out sleep");
static const Metric job_wall = COUNTER("wall_s", "Time since it started, sleep included");
static const Metric sample_age = {.name = "age_s", .help = "Age of the newest sample"};
static const Metric process_count = {.name = "instances",
                                     .help = "Readable processes of this name"};
static const Metric info = {.name = "info", .help = "Always 1: the labels tell of the daemon"};

typedef struct {
    FILE *out;
    const json_t *status, *snapshot;
} Page;

/* Several rows under one set of labels. */
typedef struct {
    char *labels;
    json_t *rows;
    double size_bytes;
} Series;

typedef ARRAY(Series) SeriesList;

static void add_label(Buffer *labels, const char *name, const char *value) {
    if (!value || !*value)
        return;
    buffer_append_text(labels, labels->count ? "," : "");
    buffer_append_text(labels, name);
    buffer_append_text(labels, "=\"");
    while (*value) {
        /* The format lets control characters stand, and a terminal would obey them. */
        size_t length = strcspn(value, "\\\"\n");
        char *piece = alloc_string(value);
        piece[length] = '\0';
        char *safe = terminal_safe_text(&(Terminal){.utf8 = true}, piece);
        buffer_append_text(labels, safe);
        free(safe);
        free(piece);
        value += length;
        if (*value) {
            buffer_append_text(labels, "\\");
            buffer_append(labels, *value == '\n' ? "n" : value, 1);
            value++;
        }
    }
    buffer_append_text(labels, "\"");
}

/* Takes `labels`. Rows with the same labels are added up: a repeated series is invalid. */
static Series *series_add(SeriesList *list, const Page *page, Buffer labels, json_t *row) {
    add_label(&labels, "simulated", field_is_true(page->status, "simulated") ? "true" : nullptr);
    buffer_append(&labels, "", 1);
    Series *series = nullptr;
    for (size_t i = 0; i < list->count && !series; i++)
        if (strcmp(list->items[i].labels, labels.items) == 0)
            series = &list->items[i];
    if (series) {
        free(labels.items);
    } else {
        series = ARRAY_PUSH(list);
        *series = (Series){.labels = labels.items, .rows = json_array()};
    }
    json_array_append(series->rows, row);
    return series;
}

static void series_keep(SeriesList *list, size_t count) {
    for (; list->count > count; list->count--) {
        free(list->items[list->count - 1].labels);
        json_decref(list->items[list->count - 1].rows);
    }
    if (count == 0)
        ARRAY_FREE(list);
}

static const BaseUnit *base_unit_of(const char *name) {
    const BaseUnit *unit = base_units;
    while (strlen(name) < strlen(unit->suffix) ||
           strcmp(name + strlen(name) - strlen(unit->suffix), unit->suffix) != 0)
        unit++;
    return unit;
}

static void print_family(const Page *page, const char *prefix, const Metric *metric,
                         const SeriesList *list) {
    const BaseUnit *unit = base_unit_of(metric->name);
    bool counts = metric->kind == KIND_COUNTER;
    Formatted name = format_text("gpuproc_%s%.*s%s%s", prefix,
                                 (int)(strlen(metric->name) - strlen(unit->suffix)), metric->name,
                                 unit->base_suffix, counts ? "_total" : "");
    bool introduced = false;
    for (size_t i = 0; i < list->count; i++) {
        const Series *series = &list->items[i];
        double sum = 0;
        for (size_t row = 0; row < json_array_size(series->rows); row++)
            sum += field_number(json_array_get(series->rows, row), metric->name);
        if (isnan(sum))
            continue;
        if (!introduced)
            fprintf(page->out, "# HELP %s %s%s\n# TYPE %s %s\n", name.text, metric->help,
                    metric->unit == UNIT_PERCENT && unit->factor != 1 ? " (here 100% is 1)" : "",
                    name.text, counts ? "counter" : "gauge");
        introduced = true;
        bool labelled = series->labels[0];
        fprintf(page->out, "%s%s%s%s %.15g\n", name.text, labelled ? "{" : "", series->labels,
                labelled ? "}" : "", sum * unit->factor);
    }
}

static void print_single(const Page *page, const char *prefix, const Metric *metric, json_t *row) {
    SeriesList list = {};
    if (row)
        series_add(&list, page, (Buffer){}, row);
    print_family(page, prefix, metric, &list);
    series_keep(&list, 0);
}

static bool is_known_now(const Page *page, const char *need) {
    const json_t *value = json_object_get(json_object_get(page->snapshot, "system"), need);
    if (value)
        return !json_is_null(value);
    const json_t *sources = json_object_get(page->status, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++)
        if (strcmp(field_text_or(json_array_get(sources, i), "name", ""), need) == 0)
            return field_is_true(json_array_get(sources, i), "ok");
    return false;
}

static Needs needs_of(const Metric *metric) {
    for (size_t i = 0; i < COUNT_OF(counter_needs); i++)
        if (strcmp(counter_needs[i].counter, metric->name) == 0)
            return counter_needs[i];
    return (Needs){};
}

static void print_total(const Page *page, const char *prefix, const Metric *metric, json_t *row) {
    const char *need = needs_of(metric).of_machine;
    if (!need || is_known_now(page, need))
        print_single(page, prefix, metric, row);
}

static void print_accounts(const Page *page, const char *prefix, const SeriesList *list) {
    for (int i = 0; i < account_metrics.count; i++) {
        const Metric *metric = &account_metrics.metrics[i];
        Needs needs = needs_of(metric);
        bool counts = metric->kind == KIND_COUNTER;
        for (size_t need = 0; need < COUNT_OF(needs.of_processes); need++)
            if (needs.of_processes[need] && !is_known_now(page, needs.of_processes[need]))
                counts = false;
        if (counts)
            print_family(page, prefix, metric, list);
    }
}

static Buffer process_labels(const json_t *row) {
    Buffer labels = {};
    add_label(&labels, "name", field_text(row, "name"));
    add_label(&labels, "script", field_text(row, "script"));
    return labels;
}

static void print_info(const Page *page) {
    const json_t *status = page->status;
    Buffer labels = {};
    add_label(&labels, "version", field_text(status, "version"));
    add_label(&labels, "source", field_text(status, "source"));
    add_label(&labels, "scope", field_text(status, "scope"));
    add_label(&labels, "model", field_text(json_object_get(status, "machine"), "model"));
    SeriesList list = {};
    json_t *row = json_pack("{s:i}", info.name, 1);
    series_add(&list, page, labels, row);
    json_decref(row);
    print_family(page, "", &info, &list);
    series_keep(&list, 0);
}

static int compare_sizes(const void *left, const void *right) {
    const Series *a = left;
    const Series *b = right;
    if (a->size_bytes != b->size_bytes)
        return a->size_bytes < b->size_bytes ? 1 : -1;
    return strcmp(a->labels, b->labels);
}

static void print_gauges(const Page *page) {
    const json_t *snapshot = page->snapshot;
    for (int i = 0; i < system_metrics.count; i++)
        print_single(page, "", &system_metrics.metrics[i], json_object_get(snapshot, "system"));

    SeriesList list = {};
    const json_t *rows = json_object_get(snapshot, "processes");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        /* One that has just ended, or is another user's, must not hide its namesakes. */
        if (isnan(field_number(row, "memory_bytes")) && isnan(field_number(row, "resident_bytes")))
            continue;
        json_object_set_new(row, process_count.name, json_integer(1));
        /* Resident too, so that a server that maps its model ranks by its real size. */
        double bytes = field_number(row, "memory_bytes") + field_number(row, "resident_bytes");
        series_add(&list, page, process_labels(row), row)->size_bytes += bytes > 0 ? bytes : 0;
    }
    ARRAY_SORT(&list, compare_sizes);
    series_keep(&list, MOST_GAUGED_NAMES);
    print_family(page, "process_", &process_count, &list);
    /* Not its rates: one window would stand for a whole scrape, and the counters are exact. */
    for (int i = 0; i < process_metrics.count; i++)
        if (process_metrics.metrics[i].kind == KIND_GAUGE)
            print_family(page, "process_", &process_metrics.metrics[i], &list);
    series_keep(&list, 0);
}

static void print_counters(const Page *page, json_t *counters) {
    print_single(page, "", &awake, counters);
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        print_total(page, "", &totals[i], json_object_get(counters, "totals"));
    print_total(page, "tracked_", &tracked_cpu, json_object_get(counters, "totals"));

    SeriesList list = {};
    const json_t *rows = json_object_get(counters, "processes");
    for (size_t i = 0; i < json_array_size(rows); i++)
        series_add(&list, page, process_labels(json_array_get(rows, i)), json_array_get(rows, i));
    /* The second label keeps it apart from a process of that name. */
    Buffer labels = {};
    add_label(&labels, "name", "(other)");
    add_label(&labels, "other", "true");
    json_t *other = json_object_get(counters, "other");
    series_add(&list, page, labels, other ? other : json_null());
    print_accounts(page, "process_", &list);
    series_keep(&list, 0);
}

static void print_jobs(const Page *page, const json_t *jobs) {
    SeriesList list = {};
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        if (!field_is_true(job, "running"))
            continue;
        json_object_update(job, json_object_get(job, "totals"));
        Buffer labels = {};
        add_label(&labels, "job_name", field_text(job, "job")); /* `job` is Prometheus's own. */
        series_add(&list, page, labels, job);
    }
    print_family(page, "job_", &job_wall, &list);
    print_accounts(page, "job_", &list);
    for (int i = 0; i < account_metrics.count; i++)
        if (account_metrics.metrics[i].unit == UNIT_BYTES)
            print_family(page, "job_", &account_metrics.metrics[i], &list);
    series_keep(&list, 0);
}

/* Prometheus would stamp a stalled daemon's last sample with the time of each scrape. A recording
 * has no other present than its last sample. */
static bool is_stale(const json_t *status, const json_t *snapshot) {
    return !json_object_get(status, "replay") &&
           field_number(snapshot, "age_s") >
               STALE_INTERVALS * field_number(status, "interval_s") + STALE_SLACK_S;
}

bool exposition_print(FILE *out, ExpositionAsk *ask, void *context, bool with_counters) {
    json_t *snapshot = ask(context, "snapshot", json_pack("{s:b,s:i}", "all", true, "limit", 0));
    json_t *status = snapshot ? ask(context, "status", nullptr) : nullptr;
    json_t *counters = status ? ask(context, "counters", nullptr) : nullptr;
    json_t *jobs = counters ? ask(context, "job.list", nullptr) : nullptr;
    bool answered = jobs != nullptr;
    if (answered) {
        Page page = {out, status, snapshot};
        print_info(&page);
        print_single(&page, "sample_", &sample_age, snapshot);
        if (!is_stale(status, snapshot)) {
            print_gauges(&page);
            if (with_counters)
                print_counters(&page, counters);
            print_jobs(&page, json_object_get(jobs, "jobs"));
        }
    }
    json_decref(snapshot);
    json_decref(status);
    json_decref(counters);
    json_decref(jobs);
    return answered;
}
