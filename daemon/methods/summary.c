#include <math.h>
#include <string.h>

#include "daemon/methods/accounts.h"
#include "daemon/methods/span.h"

constexpr int DEFAULT_LIMIT = 20;
constexpr size_t LEAST_ROWS_CUT = 128;

typedef struct {
    const Engine *engine;
    Span span;
    RowQuery query;
    Range range;
    RangeSum sum;
    UseSet known_uses;   /* that any row can have in this range */
    UseSet uses_of_rows; /* that some row has */

    Rows rows;
    size_t omitted;
    double owned[USE_COUNT]; /* by every row, listed or not */
    double other[USE_COUNT];
} Summary;

static UseSet uses_measured(const SystemUse *system) {
    const uint64_t *measured_ns = system->measured_ns;
    UseSet known = 0;
    if (measured_ns[TOTAL_CPU_NS] || measured_ns[TOTAL_APPS])
        known |= USE_SET_CPU;
    if (measured_ns[TOTAL_GPU_NS])
        known |= use_set_of(USE_GPU_NS);
    if (measured_ns[TOTAL_GPU_NS] && measured_ns[TOTAL_GPU_NJ])
        known |= use_set_of(USE_GPU_NJ);
    if (measured_ns[TOTAL_APPS])
        known |= use_set_of(USE_ANE_NJ);
    return known;
}

/* One that could be read, but has ended, lacks its sizes only where the range holds just its exit.
 */
static uint32_t slight_values(const Identity *identity) {
    if (identity_was_glimpsed(identity))
        return ~0U;
    if (identity->end_elapsed_ns == NO_TIME || !use_set_has(identity->known_uses, USE_CPU_NS))
        return 0;
    return 1U << ACCOUNT_MEMORY_MAX | 1U << ACCOUNT_RESIDENT_MAX | 1U << ACCOUNT_GPU_MEMORY_MAX;
}

static void fill_row(Row *row, const Summary *summary, const Identity *identity,
                     const Account *account) {
    row->pid = identity->pid;
    row->has_remainder = identity->pid == NO_PID;
    row->idle = !account->active;
    row->name = identity_name(identity);
    row->script = identity_script(identity);
    row->app = identity_app(identity);
    row->start_elapsed_ns = identity->start_elapsed_ns;
    row->end_elapsed_ns = row->has_remainder ? NO_TIME : identity->end_elapsed_ns;
    row->slight = slight_values(identity);

    Range range = summary->range;
    UseSet known = summary->known_uses &
                   identity_known_uses(identity, range.first->from_ns, range.last->until_ns);
    double uses[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        uses[use] = use_set_has(known, use) || account->uses[use]
                        ? use_from_quanta(use, account->uses[use])
                        : NAN;
    account_row_set_uses(row, uses, from_nano(summary->sum.system.measured_ns[TOTAL_GPU_NS]));

    double sizes_bytes[SIZE_COUNT];
    for (int size = 0; size < SIZE_COUNT; size++)
        sizes_bytes[size] =
            account->gauged ? identity_size_bytes(identity, size, account->sizes[size]) : NAN;
    account_row_set_peaks(row, (double)account->gpu_peak / PEAK_QUANTA_PER_PERCENT, sizes_bytes);
}

/* Sorts the rows, and moves those past the limit to `other`. */
static void cut_rows(Summary *summary) {
    Rows *rows = &summary->rows;
    size_t shown = rows_arrange(rows, &account_metrics, &summary->query);
    for (size_t i = shown; i < rows->count; i++)
        account_row_add_hidden(&rows->items[i], false, summary->other);
    summary->omitted += rows->count - shown;
    rows->count = shown;
}

/* A week has thousands of processes. Unless they are to be grouped, few need be held at once. */
static bool has_rows_to_spare(const Summary *summary) {
    const RowQuery *query = &summary->query;
    return query->by == BY_PROCESS && query->limit > 0 &&
           summary->rows.count >= 2 * query->limit + LEAST_ROWS_CUT;
}

static void choose_rows(Summary *summary) {
    const Roster *roster = &summary->engine->history.roster;
    uint64_t owned[USE_COUNT];
    uint64_t other[USE_COUNT];
    memcpy(owned, summary->sum.other, sizeof owned);
    memcpy(other, summary->sum.other, sizeof other);

    for (size_t i = 0; i < roster->all.count; i++) {
        const Identity *identity = &roster->all.items[i];
        const Account *account = &summary->sum.accounts[i];
        if (!account->present)
            continue;
        bool chosen = span_chooses(&summary->span, &summary->query.filter, identity);
        if (chosen)
            fill_row(ARRAY_PUSH(&summary->rows), summary, identity, account);
        if (has_rows_to_spare(summary))
            cut_rows(summary);
        for (int use = 0; use < USE_COUNT; use++) {
            owned[use] += account->uses[use];
            other[use] += chosen ? 0 : account->uses[use];
        }
        summary->uses_of_rows |= identity->known_uses;
    }
    for (int use = 0; use < USE_COUNT; use++) {
        summary->owned[use] = use_from_quanta(use, owned[use]);
        summary->other[use] += use_from_quanta(use, other[use]);
    }
    cut_rows(summary);
}

static double stored_energy_j(const SystemUse *system, Total total) {
    return system->measured_ns[total] ? use_from_quanta(USE_GPU_NJ, system->energies[total]) : NAN;
}

/* The rest can come out negative only where the rail was measured for less of the range. */
static double rest_of(double total, double owned) {
    return total - owned > -1e-6 ? fmax(total - owned, 0) : NAN;
}

static void set_totals(json_t *result, Summary *summary) {
    const SystemUse *system = &summary->sum.system;
    double totals[USE_COUNT];
    double unattributed[USE_COUNT];
    double owned_energy_j = 0;
    for (int use = 0; use < USE_COUNT; use++) {
        Total total = account_totals[use];
        bool is_energy = (int)total < STORED_TOTAL_COUNT;
        bool measured = system->measured_ns[total] || summary->owned[use] > 0;
        totals[use] = is_energy  ? stored_energy_j(system, total)
                      : measured ? summary->owned[use]
                                 : NAN;
        unattributed[use] = rest_of(totals[use], summary->owned[use]);
        owned_energy_j += is_energy ? summary->owned[use] : 0;
        bool rows_tell = use_set_has(summary->known_uses & summary->uses_of_rows, use);
        if (isnan(totals[use]) && !rows_tell && summary->other[use] == 0)
            summary->other[use] = NAN;
    }
    double dram_j = stored_energy_j(system, TOTAL_DRAM_NJ);
    double system_j = stored_energy_j(system, TOTAL_SYSTEM_NJ);
    json_object_set_new(result, "totals", account_totals_json(totals, dram_j, system_j));
    json_object_set_new(result, "measured_s", account_measured_json(system->measured_ns));
    json_object_set_new(result, "other", account_totals_json(summary->other, NAN, NAN));
    json_object_set_new(
        result, "unattributed",
        account_totals_json(unattributed, dram_j, rest_of(system_j, owned_energy_j)));
}

static void explain_unattributed(json_t *result, json_t *unavailable) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(result, "unattributed"), name, value) {
        char key[NAME_BYTES];
        if (!json_is_null(value) || json_object_get(unavailable, name))
            continue;
        snprintf(key, sizeof key, "unattributed.%s", name);
        result_set_text(unavailable, key, "the rows hold more than was measured of the total");
    }
}

static void set_extent(json_t *result, const Summary *summary) {
    const Engine *engine = summary->engine;
    Range range = summary->range;
    const Bucket *oldest = tiers_oldest_leaf(&engine->history.tiers);
    result_set_moment(result, "since", engine, summary->span.since_ns);
    result_set_moment(result, "until", engine, summary->span.until_ns);
    result_set_moment(result, "from", engine,
                      range.first ? (int64_t)range.first->start_elapsed_ns : NO_TIME);
    result_set_moment(result, "to", engine,
                      range.last ? (int64_t)range.last->end_elapsed_ns : NO_TIME);
    result_set_moment(result, "held_since", engine,
                      oldest ? (int64_t)oldest->start_elapsed_ns : NO_TIME);
    result_set_seconds(result, "covered_s", range_awake_ns(range));
    result_set_seconds(result, "resolution_s", span_resolution_ns(range, engine));

    uint64_t apps_ns = summary->sum.system.measured_ns[TOTAL_APPS];
    const char *tracked = engine->feed->all_processes ? "all" : "gpu";
    result_set_text(result, "scope", apps_ns ? "apps" : tracked);
    result_set_seconds(result, "apps_measured_s", apps_ns);

    double from_percent;
    double to_percent;
    json_t *battery = json_null();
    if (range_battery(&engine->history, range, &from_percent, &to_percent)) {
        battery = json_object();
        result_set(battery, "from_percent", UNIT_PERCENT, result_round_stat(from_percent));
        result_set(battery, "to_percent", UNIT_PERCENT, result_round_stat(to_percent));
    }
    json_object_set_new(result, "battery", battery);
}

/* A rail's power is booked when it is published, which for the newest seconds may be yet to come.
 * Until then its latest rate stands, as in a snapshot. */
static void let_rails_stand(Summary *summary) {
    const Engine *engine = summary->engine;
    if (!summary->range.last || summary->range.last != tiers_newest_leaf(&engine->history.tiers))
        return;
    for (int rail = 0; rail < RAIL_COUNT; rail++) {
        Stat *power = &summary->sum.system.stats[rail_metrics[rail]];
        if (power->weight_s == 0)
            stat_add(power, engine->meter.sample.system[rail_metrics[rail]], 1);
    }
}

static void reply(Summary *summary, Call *call) {
    const Engine *engine = summary->engine;
    summary->range = span_range(&summary->span, engine);
    range_sum(&engine->history, summary->range, &summary->sum);
    let_rails_stand(summary);
    summary->known_uses = uses_measured(&summary->sum.system);
    choose_rows(summary);
    free(summary->sum.accounts);

    Rows *rows = &summary->rows;
    for (size_t i = 0; i < rows->count; i++)
        account_row_add_hidden(&rows->items[i], true, summary->other);

    json_t *head = result_create(engine);
    set_extent(head, summary);
    json_t *system = account_system_json(&summary->sum.system);
    json_object_set_new(head, "system", system);
    set_totals(head, summary);
    json_t *unavailable = account_unavailable_json(engine, json_object_get(head, "totals"), system);
    explain_unattributed(head, unavailable);
    rows_explain(rows, rows->count, &account_metrics, true, unavailable);
    json_object_set_new(head, "unavailable", unavailable);
    result_set_count(head, "omitted", summary->omitted);

    Buffer out = {};
    ResultList list = result_list_begin(&out, head, "processes");
    for (size_t i = 0; i < rows->count; i++)
        result_list_add(&list, row_json(&rows->items[i], &account_metrics, true, engine));
    ARRAY_FREE(rows);
    result_list_reply(&list, call);
}

static bool answer(const Engine *engine, const Span *span, Call *call, const json_t *params,
                   Problem *problem) {
    Summary summary = {.engine = engine, .span = *span, .query.limit = DEFAULT_LIMIT};
    if (!row_query_parse(&summary.query, &account_metrics, params, problem))
        return false;
    /* Whoever asks about a process wants to hear that it was idle. */
    summary.query.all |= filter_is_set(&summary.query.filter) || summary.span.job;
    reply(&summary, call);
    return true;
}

static bool run(Service *service, Call *call, const json_t *params, Problem *problem) {
    return span_run(answer, service->engine, call, params, problem);
}

const Method summary_method = {"summary", "Who used what over a range of the past",
                               PARAMS(&since_param, &until_param, &pid_param, &name_param,
                                      &job_filter_param, &by_param, &sort_param, &limit_param,
                                      &all_param),
                               run};
