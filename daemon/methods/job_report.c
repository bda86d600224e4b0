#include "daemon/methods/job_report.h"

#include <math.h>
#include <string.h>

#include "daemon/methods/accounts.h"
#include "daemon/methods/span.h"

/* Less than this is the rounding of the kernel's counters. */
constexpr uint64_t NOTABLE_NS = NS_PER_MS;

typedef struct {
    unsigned known, lacking; /* a bit for each Use: known for some member, lacked by some */
} Knowledge;

static Knowledge knowledge_of(const Members *members, const Ledger *whole) {
    Knowledge knowledge = {members->rest.known_uses, members->rest.lacking_uses};
    for (size_t i = 0; i < members->listed.count; i++) {
        knowledge.known |= members->listed.items[i].known_uses;
        knowledge.lacking |= members->listed.items[i].lacking_uses;
    }
    if (knowledge.known & 1U << USE_GPU_NS && whole->measured_ns[TOTAL_SHARED_NJ])
        knowledge.known |= 1U << USE_GPU_NJ;
    if (knowledge.lacking & 1U << USE_GPU_NS)
        knowledge.lacking |= 1U << USE_GPU_NJ;
    return knowledge;
}

static void to_units(double uses[USE_COUNT], const uint64_t nano[USE_COUNT], unsigned known) {
    for (int use = 0; use < USE_COUNT; use++)
        uses[use] = known & 1U << use || nano[use] ? from_nano(nano[use]) : NAN;
}

static double machine_total(const Ledger *ledger, Total total) {
    return ledger->measured_ns[total] ? from_nano(ledger->machine[total]) : NAN;
}

static void fill_row(Row *row, const double uses[USE_COUNT], uint64_t awake_ns, double gpu_peak,
                     const uint64_t peak_bytes[SIZE_COUNT], unsigned known_sizes) {
    account_row_set_uses(row, uses, from_nano(awake_ns));
    double sizes_bytes[SIZE_COUNT];
    for (int size = 0; size < SIZE_COUNT; size++)
        sizes_bytes[size] =
            known_sizes & 1U << size || peak_bytes[size] ? (double)peak_bytes[size] : NAN;
    /* No window is busier than the peak, so the mean is a floor where no whole one was seen. */
    account_row_set_peaks(row, fmax(gpu_peak, row->values[ACCOUNT_GPU_PERCENT_AVG]), sizes_bytes);
}

/* Into `object`: the range metrics, and the mean power, the clock and the time throttled. */
static json_t *set_ledger(json_t *object, const Ledger *ledger, unsigned known) {
    double uses[USE_COUNT];
    to_units(uses, ledger->uses, known);
    uses[USE_CPU_NS] += from_nano(ledger->unmetered_cpu_ns);
    Row row = {};
    fill_row(&row, uses, ledger->awake_ns, ledger->gpu_peak_percent, ledger->peak_bytes,
             ledger->known_sizes);
    for (int metric = 0; metric < ACCOUNT_METRIC_COUNT; metric++)
        if (metric != ACCOUNT_ANE_ENERGY)
            result_set_metric(object, &account_metrics.metrics[metric], row_value(&row, metric));

    double awake_s = from_nano(ledger->awake_ns);
    result_set(object, "gpu_power_w", UNIT_WATTS, uses[USE_GPU_NJ] / awake_s);
    result_set(object, "cpu_power_w", UNIT_WATTS, uses[USE_CPU_NJ] / awake_s);
    result_set(object, "gpu_freq_mhz", UNIT_MHZ,
               result_round_stat(1e6 * machine_total(ledger, TOTAL_KILOCYCLES) /
                                 machine_total(ledger, TOTAL_CLOCKED_NS)));
    result_set(object, "gpu_throttled_s", UNIT_SECONDS, machine_total(ledger, TOTAL_THROTTLED_NS));
    result_set_seconds(object, "unmetered_cpu_time_s", ledger->unmetered_cpu_ns);
    result_set(object, "unread_gpu_time_s", UNIT_SECONDS,
               isnan(uses[USE_GPU_NS]) ? NAN : from_nano(ledger->unread_gpu_ns));
    return object;
}

json_t *job_brief_json(const Engine *engine, const Job *job) {
    json_t *brief = result_create(engine);
    result_set_text(brief, "job", job->name);
    json_object_set_new(brief, "running", json_boolean(job->state == JOB_RUNNING));
    result_set_moment(brief, "from", engine, (int64_t)job->start.elapsed_ns);
    result_set_moment(brief, "to", engine, (int64_t)job->end.elapsed_ns);
    result_set_seconds(brief, "wall_s", job->whole.elapsed_ns);
    result_set_seconds(brief, "covered_s", job->whole.awake_ns);
    unsigned known = knowledge_of(&job->members, &job->whole).known;
    json_object_set_new(brief, "totals", set_ledger(json_object(), &job->whole, known));
    return brief;
}

static json_t *members_json(const Members *members, const Job *job, const Engine *engine) {
    Rows rows = {};
    for (size_t i = 0; i < members->listed.count; i++) {
        const Member *member = &members->listed.items[i];
        Row *row = ARRAY_PUSH(&rows);
        *row = (Row){.pid = member->pid,
                     .name = member->name,
                     .script = member->script,
                     .app = member->app,
                     .start_elapsed_ns = member->start_elapsed_ns,
                     .end_elapsed_ns = member->end_elapsed_ns};
        Members alone = {.rest = *member};
        double uses[USE_COUNT];
        to_units(uses, member->uses, knowledge_of(&alone, &job->whole).known);
        fill_row(row, uses, job->whole.awake_ns, member->gpu_peak_percent, member->peak_bytes,
                 member->known_sizes);
        if (members == &job->others)
            row_set(row, ACCOUNT_GPU_PERCENT_MAX, NAN);
    }
    rows_arrange(&rows, &account_metrics, &(RowQuery){});
    json_t *list = json_array();
    for (size_t i = 0; i < rows.count; i++)
        json_array_append_new(list, row_json(&rows.items[i], &account_metrics, true, engine));
    ARRAY_FREE(&rows);
    return list;
}

static json_t *phases_json(const Job *job, unsigned known) {
    json_t *phases = json_array();
    for (size_t i = 0; i < job->phases.count; i++) {
        const Phase *phase = &job->phases.items[i];
        json_t *object = json_object();
        result_set_text(object, "label", phase->label);
        result_set_count(object, "count", phase->count);
        result_set_seconds(object, "wall_s", phase->ledger.elapsed_ns);
        json_array_append_new(phases, set_ledger(object, &phase->ledger, known));
    }
    return phases;
}

static json_t *machine_json(const Ledger *whole) {
    double uses[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        uses[use] = machine_total(whole, account_totals[use]);
    json_t *machine = account_totals_json(uses, machine_total(whole, TOTAL_DRAM_NJ),
                                          machine_total(whole, TOTAL_SYSTEM_NJ));
    json_object_set_new(machine, "measured_s", account_measured_json(whole->measured_ns));
    return machine;
}

static json_t *uses_json(const uint64_t nano[USE_COUNT], unsigned known) {
    double uses[USE_COUNT];
    to_units(uses, nano, known);
    json_t *object = json_object();
    account_set_own_uses(object, uses);
    result_set(object, "energy_j", UNIT_JOULES, uses[USE_GPU_NJ] + uses[USE_CPU_NJ]);
    return object;
}

static json_t *others_json(const Job *job, unsigned known, const Engine *engine) {
    uint64_t sums[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++) {
        sums[use] = job->others.rest.uses[use];
        for (size_t i = 0; i < job->others.listed.count; i++)
            sums[use] += job->others.listed.items[i].uses[use];
    }
    json_t *others = uses_json(sums, known);
    json_object_set_new(others, "processes", members_json(&job->others, job, engine));
    return others;
}

/* Why a total that is not null still falls short, or nullptr. */
static const char *shortfall(const Job *job, Knowledge knowledge, int use) {
    const Ledger *whole = &job->whole;
    if (knowledge.lacking & 1U << use)
        return "it could not be read for one of the job's processes";
    if (job->lost_gpu_time && (use == USE_GPU_NS || use == USE_GPU_NJ))
        return "one of the job's processes left the GPU while it could not be read";
    if (job->blurred_uses & 1U << use)
        return "it could not be read as the job began";
    if (whole->measured_ns[job_use_totals[use]] + NOTABLE_NS < whole->awake_ns)
        return "it was measured for only a part of the job";
    if (use == USE_CPU_NJ && whole->unmetered_cpu_ns > NOTABLE_NS)
        return "some CPU time was in processes that ended before they could be read";
    return nullptr;
}

static void set_gaps(json_t *report, const Job *job, Knowledge knowledge) {
    static const struct {
        const char *field;
        unsigned uses;
    } fields[] = {
        {"gpu_time_s", 1U << USE_GPU_NS},
        {"gpu_percent_avg", 1U << USE_GPU_NS},
        {"gpu_percent_max", 1U << USE_GPU_NS},
        {"gpu_energy_j", 1U << USE_GPU_NJ},
        {"gpu_power_w", 1U << USE_GPU_NJ},
        {"cpu_time_s", 1U << USE_CPU_NS},
        {"memory_bytes_max", 1U << USE_CPU_NS},
        {"resident_bytes_max", 1U << USE_CPU_NS},
        {"gpu_memory_bytes_max", 1U << USE_CPU_NS},
        {"cpu_energy_j", 1U << USE_CPU_NJ},
        {"cpu_power_w", 1U << USE_CPU_NJ},
        {"energy_j", 1U << USE_GPU_NJ | 1U << USE_CPU_NJ},
    };
    const json_t *totals = json_object_get(report, "totals");
    json_t *incomplete = json_object();
    json_t *measured = json_object();
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        bool known = !json_is_null(json_object_get(totals, fields[i].field));
        uint64_t measured_ns = known ? job->whole.awake_ns : 0;
        for (int use = 0; use < USE_COUNT && known; use++) {
            if (!(fields[i].uses & 1U << use))
                continue;
            measured_ns = min_u64(measured_ns, job->whole.measured_ns[job_use_totals[use]]);
            if (shortfall(job, knowledge, use))
                result_set_text(incomplete, fields[i].field, shortfall(job, knowledge, use));
        }
        result_set_seconds(measured, fields[i].field, measured_ns);
    }
    const Total states[] = {TOTAL_CLOCKED_NS, TOTAL_THROTTLED_NS};
    const char *state_fields[] = {"gpu_freq_mhz", "gpu_throttled_s"};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        uint64_t measured_ns = job->whole.measured_ns[states[i]];
        result_set_seconds(measured, state_fields[i], measured_ns);
        if (measured_ns > 0 && measured_ns + NOTABLE_NS < job->whole.awake_ns)
            result_set_text(incomplete, state_fields[i],
                            "it was measured for only a part of the job");
    }
    json_object_set_new(report, "measured_s", measured);
    json_object_set_new(report, "incomplete", incomplete);
}

static const char *first_reason(const char *reason, const char *otherwise) {
    return reason[0] ? reason : otherwise;
}

/* The job's figures come from its processes, so the rails' reasons are mostly not theirs. */
static const char *reason_for_null(const char *field, const Job *job, const Engine *engine) {
    const Sample *sample = &engine->meter.sample;
    const Reading *reading = &engine->feed->reading;
    const char *unmeasured = "it was not measured during the job";
    const char *unread = use_set_has(knowledge_of(&job->members, &job->whole).known, USE_CPU_NS)
                             ? "this system does not report it for a process"
                             : "the processes are another user's, or could not be read";
    if (job->whole.awake_ns == 0)
        return "no time has passed";
    if (strcmp(field, "energy_j") == 0)
        return account_metrics.metrics[ACCOUNT_ENERGY].null_when;
    if (strncmp(field, "cpu_", 4) == 0 || strstr(field, "_bytes"))
        return unread;
    if (strcmp(field, "gpu_freq_mhz") == 0)
        return first_reason(sample->system_reasons[SYSTEM_GPU_FREQ], unmeasured);
    if (strcmp(field, "gpu_throttled_s") == 0)
        return first_reason(sample->system_reasons[SYSTEM_GPU_THROTTLED], unmeasured);
    const char *clients =
        reading_has(reading, PART_CLIENTS) ? unmeasured : meter_part_reason(reading, PART_CLIENTS);
    bool is_energy = strcmp(field, "gpu_energy_j") == 0 || strcmp(field, "gpu_power_w") == 0;
    return is_energy ? first_reason(sample->system_reasons[SYSTEM_GPU_POWER], clients) : clients;
}

/* For `totals`, and for the energies that only `machine` has. */
static json_t *unavailable_json(const json_t *report, const Job *job, const Engine *engine) {
    json_t *unavailable =
        account_unavailable_json(engine, json_object_get(report, "machine"), nullptr);
    const char *field;
    json_t *value;
    json_object_foreach(json_object_get(report, "totals"), field, value) {
        json_object_del(unavailable, field);
        if (json_is_null(value))
            result_set_text(unavailable, field, reason_for_null(field, job, engine));
    }
    return unavailable;
}

json_t *job_report_json(const Engine *engine, const Job *job) {
    json_t *report = job_brief_json(engine, job);
    Knowledge knowledge = knowledge_of(&job->members, &job->whole);
    set_gaps(report, job, knowledge);
    json_object_set_new(report, "phases", phases_json(job, knowledge.known));
    json_object_set_new(report, "processes", members_json(&job->members, job, engine));

    Member rest = job->members.rest;
    rest.uses[USE_CPU_NS] += job->whole.unmetered_cpu_ns;
    json_object_set_new(report, "other", uses_json(rest.uses, knowledge.known));
    json_object_set_new(report, "unattributed",
                        uses_json((uint64_t[USE_COUNT]){}, knowledge.known));
    json_object_set_new(report, "machine", machine_json(&job->whole));
    json_object_set_new(report, "others", others_json(job, knowledge.known, engine));

    Span span = span_of_job(engine, job);
    SystemUse system;
    range_sum_system(&engine->history, span_range(&span, engine), &system);
    json_object_set_new(report, "system", account_system_json(&system));
    json_object_set_new(report, "unavailable", unavailable_json(report, job, engine));
    return report;
}
