#include "daemon/meter/meter.h"

#include <math.h>

#include "common/units.h"
#include "daemon/meter/window.h"

/* Walk after walk may be doubted, each for another client. */
constexpr uint64_t LONGEST_DOUBT_NS = 10 * NS_PER_S;
/* A command buffer that runs from one reading to the next leaves the GPU no time to idle. */
constexpr double SATURATED_PERCENT = 95;
/* How long the apps' remainders wait for the processes that they must be set against. */
constexpr uint64_t PROCESSES_GRACE_NS = 300 * NS_PER_S;

const SystemMetric rail_metrics[RAIL_COUNT] = {
    [RAIL_GPU] = SYSTEM_GPU_POWER,
    [RAIL_CPU] = SYSTEM_CPU_POWER,
    [RAIL_ANE] = SYSTEM_ANE_POWER,
    [RAIL_DRAM] = SYSTEM_DRAM_POWER,
};

const char *meter_part_reason(const Reading *reading, int part) {
    const Part *state = &reading->parts[part];
    return state->state == PART_FAILED && state->reason[0] ? state->reason : "it has not been read";
}

static bool is_fresh(const Meter *meter, const Reading *reading, int part) {
    uint64_t read_ns = reading->parts[part].read_ns;
    return reading_has(reading, part) &&
           (read_ns > meter->step_from_ns || read_ns == reading->clocks.awake_ns ||
            meter->timeline.now_ns == meter->timeline.first_ns);
}

static void add_total(Meter *meter, Total total, Amount amount) {
    flow_add(&meter->totals[total], amount, &meter->timeline);
}

static void advance(Meter *meter, const Reading *reading) {
    if (!meter->started) {
        meter->started = true;
        meter->clocks = meter->window_start = reading->clocks;
        meter->first_elapsed_ns = reading->clocks.elapsed_ns;
        meter->amid_buffer_since_ns = UINT64_MAX;
        meter->timeline.first_ns = reading->clocks.awake_ns;
    }
    bool closed = meter->window_closed;
    process_table_advance(&meter->processes, closed);
    for (int total = 0; total < TOTAL_FLOW_COUNT; total++)
        flow_advance(&meter->totals[total], closed);
    if (closed) {
        claims_limit_waiting(&meter->claims, &meter->processes);
        process_table_drop_done(&meter->processes);
        app_table_drop_unused(&meter->apps, &meter->processes);
        meter->apps.remainders.count = 0;
        meter->window_start = meter->clocks;
    }
    meter->step_from_ns = meter->clocks.awake_ns;
    meter->clocks = reading->clocks;
    meter->timeline.window_ns = meter->window_start.awake_ns;
    meter->timeline.now_ns = reading->clocks.awake_ns;
}

static void read_processes(Meter *meter, const Reading *reading) {
    ProcessTable *table = &meter->processes;
    Amount total = {0, table->read_at.awake_ns, table->ever_read ? meter->timeline.now_ns : 0};
    process_table_read(table, reading, &meter->timeline, &meter->window_start);
    for (size_t i = 0; i < table->all.count; i++)
        total.value += table->all.items[i]->flows[USE_CPU_NS].step.value;
    add_total(meter, TOTAL_CPU_NS, total);
}

static void read_rails(Meter *meter, const Reading *reading) {
    /* The Neural Engine's counter stands still when it is idle and when it is frozen. The CPU's,
     * from the same driver, stands still only when frozen. */
    bool driver_awake = !reading_has(reading, PART_RAIL + RAIL_CPU) ||
                        reading->rails[RAIL_CPU].nj != meter->rails[RAIL_CPU].seen.nj;
    for (int rail = 0; rail < RAIL_COUNT; rail++) {
        if (!reading_has(reading, PART_RAIL + rail))
            continue;
        RailHabits habits = {.live = rail == RAIL_GPU,
                             .may_idle = rail == RAIL_GPU || (rail == RAIL_ANE && driver_awake)};
        bool restarted;
        add_total(meter, (Total)(TOTAL_GPU_NJ + rail),
                  rail_read(&meter->rails[rail], reading->rails[rail],
                            reading->parts[PART_RAIL + rail].read_ns, meter->timeline.now_ns,
                            habits, &restarted));
        if (rail == RAIL_GPU && restarted)
            claims_cancel(&meter->claims, &meter->processes);
    }
}

static void read_system_power(Meter *meter, const Reading *reading) {
    if (!reading_has(reading, PART_GAUGE + SYSTEM_SYSTEM_POWER))
        return;
    double span_ns = (double)(meter->timeline.now_ns - meter->step_from_ns);
    double energy_nj = fmin(fmax(reading->gauges[SYSTEM_SYSTEM_POWER], 0) * span_ns, 0x1p63);
    add_total(meter, TOTAL_SYSTEM_NJ,
              (Amount){(uint64_t)energy_nj, meter->step_from_ns, meter->timeline.now_ns});
}

static bool never_idled(const Meter *meter) {
    return meter->timeline.now_ns - meter->step_states.read_ns <= LONGEST_DOUBT_NS &&
           residency_active_percent(&meter->step_states) >= SATURATED_PERCENT;
}

/* Since when a long command buffer has been running, or UINT64_MAX. None is looked for while the
 * time that was credited explains a busy GPU. */
static uint64_t amid_buffer_since_ns(const Meter *meter, Amount energy) {
    bool explained = meter->claims.unpaid_nj.from_ns == energy.from_ns &&
                     100 * (double)meter->claims.claimed_ns >=
                         SATURATED_PERCENT * (double)(energy.until_ns - energy.from_ns);
    uint64_t since_ns = UINT64_MAX;
    if (explained || !never_idled(meter))
        return since_ns;
    for (size_t i = 0; i < meter->processes.all.count; i++)
        if (process_runs_long_buffers(meter->processes.all.items[i], meter->timeline.now_ns))
            since_ns = min_u64(since_ns, meter->processes.all.items[i]->buffer_end_ns);
    return since_ns;
}

/* Only once the energy and the GPU time of the same span are both in. */
static void share_gpu_energy(Meter *meter, bool settle) {
    Amount energy = meter->totals[TOTAL_GPU_NJ].step;
    Amount *unpaid = &meter->claims.unpaid_nj;
    amount_merge(unpaid, energy);
    bool energy_is_in = amount_is_measured(energy) || unpaid->until_ns == meter->timeline.now_ns;
    meter->amid_buffer_since_ns = amid_buffer_since_ns(meter, energy);
    bool awaits_buffer = !settle && meter->amid_buffer_since_ns <= meter->step_states.from_ns;
    bool doubted = (meter->clients.doubtful || awaits_buffer) &&
                   unpaid->until_ns - unpaid->from_ns <= LONGEST_DOUBT_NS;
    if (!energy_is_in || !amount_is_measured(meter->totals[TOTAL_GPU_NS].step) ||
        meter->clients.incomplete || doubted)
        return;
    if (never_idled(meter))
        claims_advance(&meter->claims, &meter->processes, &meter->apps, meter->timeline.now_ns);
    add_total(meter, TOTAL_SHARED_NJ,
              claims_pay(&meter->claims, &meter->processes, &meter->timeline));
}

/* Its job may stop by itself. */
static bool member_is_owed(const Meter *meter) {
    bool owed = false;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        const Process *process = meter->processes.all.items[i];
        owed |= process->reading.follows && process->gone &&
                (process->just_gone || process->gpu_claim > 0);
    }
    return owed;
}

static Amount share_of_span(const Residency *residency, double percent) {
    double span_ns = (double)(residency->read_ns - residency->from_ns);
    if (!(percent >= 0 && span_ns * percent < 0x1p63))
        return (Amount){};
    return (Amount){(uint64_t)(span_ns * percent / 100), residency->from_ns, residency->read_ns};
}

static void read_gpu_states(Meter *meter, const Reading *reading) {
    Residency *states = &meter->step_states;
    if (reading_has(reading, PART_GPU_STATES) &&
        residency_read(states, &reading->gpu_states, reading->parts[PART_GPU_STATES].read_ns)) {
        double active = residency_active_percent(states);
        double mhz = active == 0
                         ? 0
                         : residency_mean_mhz(states, &reading->machine.gpu_clocks, CLOCK_BY_NAME);
        if (!isnan(mhz)) {
            add_total(meter, TOTAL_CLOCKED_NS, share_of_span(states, active));
            add_total(meter, TOTAL_KILOCYCLES, share_of_span(states, active * mhz / 1e6));
        }
    }
    Residency *throttle = &meter->step_throttle;
    if (reading_has(reading, PART_GPU_THROTTLE_STATES) &&
        residency_read(throttle, &reading->gpu_throttle_states,
                       reading->parts[PART_GPU_THROTTLE_STATES].read_ns))
        add_total(meter, TOTAL_THROTTLED_NS,
                  share_of_span(throttle, residency_throttled_percent(throttle)));
}

static void read_all_apps(Meter *meter, const Reading *reading) {
    const ProcessTable *processes = &meter->processes;
    bool processes_behind =
        !meter->processes_fresh && processes->ever_read &&
        meter->timeline.now_ns - processes->read_at.awake_ns < PROCESSES_GRACE_NS;
    if (reading_has(reading, PART_ALL_APPS) && !processes_behind)
        add_total(meter, TOTAL_APPS, app_table_read_all(&meter->apps, &meter->processes, reading));
}

bool meter_add(Meter *meter, const Reading *reading, bool is_edge) {
    advance(meter, reading);

    meter->processes_fresh = is_fresh(meter, reading, PART_PROCESSES);
    if (meter->processes_fresh)
        read_processes(meter, reading);

    bool had_clients = meter->clients.has_baseline;
    meter->clients_fresh = is_fresh(meter, reading, PART_CLIENTS);
    if (meter->clients_fresh)
        add_total(meter, TOTAL_GPU_NS,
                  client_table_read(&meter->clients, &meter->processes, reading, &meter->timeline));

    app_table_credit(&meter->apps, &meter->processes, reading);
    bool apps_fresh = is_fresh(meter, reading, PART_APPS);
    if (apps_fresh)
        app_table_read_costs(&meter->apps, reading);
    read_all_apps(meter, reading);

    if (meter->rails[RAIL_GPU].has_baseline)
        claims_earn(&meter->claims, &meter->processes, &meter->apps, meter->timeline.now_ns);
    read_rails(meter, reading);
    read_gpu_states(meter, reading);
    if (had_clients)
        share_gpu_energy(meter, is_edge || member_is_owed(meter));
    if (apps_fresh && meter->apps.has_energy)
        meter->rail_beside_apps_nj += meter->totals[TOTAL_GPU_NJ].step.value;

    read_system_power(meter, reading);

    bool is_first = meter->timeline.now_ns == meter->timeline.first_ns;
    meter->window_closed = reading->tick && meter->timeline.now_ns > meter->timeline.window_ns;
    if (meter->window_closed || is_first)
        window_measure_system(meter, reading);
    if (meter->window_closed)
        window_close(meter, reading);
    return meter->window_closed;
}

void meter_finish(Meter *meter) {
    client_table_finish(&meter->clients);
    process_table_finish(&meter->processes);
    app_table_finish(&meter->apps);
    ARRAY_FREE(&meter->clusters);
    ARRAY_FREE(&meter->sample.gpu_states);
    ARRAY_FREE(&meter->sample.cpu_clusters);
    ARRAY_FREE(&meter->sample.processes);
}
