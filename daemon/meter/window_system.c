#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/meter/window.h"

#define NO_GAIN "its counters have no baseline yet, or did not advance"
#define NO_CLOCK "a state that ran has no known clock"

static void set_reason(char reason[REASON_BYTES], const char *text) {
    snprintf(reason, REASON_BYTES, "%s", text);
}

static void set(Sample *sample, SystemMetric metric, double value, const char *reason_if_unknown) {
    sample->system[metric] = value;
    if (isnan(value))
        set_reason(sample->system_reasons[metric], reason_if_unknown);
    else
        sample->system_reasons[metric][0] = '\0';
}

/* Returns nullptr, or why the residency says nothing about this window. */
static const char *read_states(Residency *residency, const Reading *reading, int part,
                               const StateCounters *states) {
    if (!reading_has(reading, part))
        return meter_part_reason(reading, part);
    residency_read(residency, states, reading->parts[part].read_ns);
    return residency->ticks ? nullptr : NO_GAIN;
}

static void set_share(Sample *sample, SystemMetric metric, const Residency *residency,
                      const char *failure, double value, const char *reason_if_unknown) {
    set(sample, metric, failure ? NAN : value, failure ? failure : reason_if_unknown);
    /* A value that only stands until its next read says nothing new about the past. */
    if (!failure && residency->read_ns > sample->system_from_ns[metric])
        sample->system_from_ns[metric] = residency->from_ns;
}

static void measure_gpu_states(Meter *meter, const Reading *reading) {
    Sample *sample = &meter->sample;
    Residency *states = &meter->states;
    const ClockTable *clocks = &reading->machine.gpu_clocks;
    const char *failure = read_states(states, reading, PART_GPU_STATES, &reading->gpu_states);

    double active = residency_active_percent(states);
    double mhz = isnan(active) ? NAN : residency_mean_mhz(states, clocks, CLOCK_BY_NAME);
    double top_mhz = NAN;
    for (size_t i = 0; i < clocks->count; i++)
        top_mhz = fmax(top_mhz, clocks->mhz[i]);
    set_share(sample, SYSTEM_GPU_PERCENT, states, failure, active, "no state is named as off");
    set_share(sample, SYSTEM_GPU_FREQ, states, failure, mhz,
              active == 0 ? "the GPU was off for the whole window" : NO_CLOCK);
    set_share(sample, SYSTEM_GPU_LOAD, states, failure, active == 0 ? 0 : active * mhz / top_mhz,
              NO_CLOCK);

    set_reason(sample->gpu_states_reason, failure ? failure : "");
    sample->gpu_states.count = 0;
    for (size_t i = 0; !failure && i < states->baseline.count; i++) {
        SampleShare *share = ARRAY_PUSH(&sample->gpu_states);
        memcpy(share->name, states->baseline.items[i].name, LABEL_BYTES);
        share->percent = residency_state_percent(states, i);
        share->freq_mhz = residency_state_mhz(states, i, clocks, CLOCK_BY_NAME);
    }
}

static void measure_gpu_limits(Meter *meter, const Reading *reading) {
    const char *failure = read_states(&meter->throttle, reading, PART_GPU_THROTTLE_STATES,
                                      &reading->gpu_throttle_states);
    set_share(&meter->sample, SYSTEM_GPU_THROTTLED, &meter->throttle, failure,
              residency_throttled_percent(&meter->throttle), "no state is named as unlimited");

    failure =
        read_states(&meter->limit, reading, PART_GPU_LIMIT_STATES, &reading->gpu_limit_states);
    set_share(&meter->sample, SYSTEM_GPU_POWER_LIMIT, &meter->limit, failure,
              residency_mean_label(&meter->limit), "its states are not named by a percentage");
}

static Residency *cluster_residency(Meter *meter, const char name[LABEL_BYTES]) {
    for (size_t i = 0; i < meter->clusters.count; i++)
        if (strcmp(meter->clusters.items[i].name, name) == 0)
            return &meter->clusters.items[i].residency;
    ClusterMeter *cluster = ARRAY_PUSH(&meter->clusters);
    memcpy(cluster->name, name, LABEL_BYTES);
    return &cluster->residency;
}

static void measure_clusters(Meter *meter, const Reading *reading) {
    Sample *sample = &meter->sample;
    sample->cpu_clusters.count = 0;
    sample->cpu_clusters_reason[0] = '\0';
    if (!reading_has(reading, PART_CPU_CLUSTERS)) {
        set_reason(sample->cpu_clusters_reason, meter_part_reason(reading, PART_CPU_CLUSTERS));
        return;
    }
    if (meter->clusters.count > 2 * reading->cpu_clusters.count)
        meter->clusters.count = 0; /* they were renamed */
    for (size_t i = 0; i < reading->cpu_clusters.count; i++) {
        const ClusterReading *read = &reading->cpu_clusters.items[i];
        Residency *residency = cluster_residency(meter, read->name);
        residency_read(residency, &read->states, reading->parts[PART_CPU_CLUSTERS].read_ns);
        SampleShare *share = ARRAY_PUSH(&sample->cpu_clusters);
        memcpy(share->name, read->name, LABEL_BYTES);
        share->percent = residency_active_percent(residency);
        share->freq_mhz = residency_mean_mhz(residency, &read->clocks, CLOCK_BY_ORDER);
        if (isnan(share->percent))
            set_reason(sample->cpu_clusters_reason, NO_GAIN);
    }
}

static void measure_cpu(Meter *meter, const Reading *reading) {
    if (!reading_has(reading, PART_CPU_TICKS)) {
        set(&meter->sample, SYSTEM_CPU_PERCENT, NAN, meter_part_reason(reading, PART_CPU_TICKS));
        return;
    }
    uint32_t busy = reading->cpu_busy_ticks - meter->cpu_ticks.busy;
    uint32_t idle = reading->cpu_idle_ticks - meter->cpu_ticks.idle;
    /* The counters wrap, so one that fell looks like an enormous gain. */
    bool known =
        meter->cpu_ticks.has_baseline && (busy || idle) && busy <= INT32_MAX && idle <= INT32_MAX;
    set(&meter->sample, SYSTEM_CPU_PERCENT, known ? 100.0 * busy / ((double)busy + idle) : NAN,
        NO_GAIN);
    if (known)
        meter->sample.system_from_ns[SYSTEM_CPU_PERCENT] = meter->cpu_ticks.read_ns;
    meter->cpu_ticks.has_baseline = true;
    meter->cpu_ticks.busy = reading->cpu_busy_ticks;
    meter->cpu_ticks.idle = reading->cpu_idle_ticks;
    meter->cpu_ticks.read_ns = meter->timeline.now_ns;
}

static void measure_rails(Meter *meter, const Reading *reading) {
    for (int rail = 0; rail < RAIL_COUNT; rail++) {
        const char *reason = "";
        double power_w = rail_close_window(&meter->rails[rail], meter->timeline.now_ns, &reason);
        if (!reading_has(reading, PART_RAIL + rail)) {
            power_w = NAN;
            reason = meter_part_reason(reading, PART_RAIL + rail);
        }
        set(&meter->sample, rail_metrics[rail], power_w, reason);
    }
}

void window_measure_system(Meter *meter, const Reading *reading) {
    Sample *sample = &meter->sample;
    for (SystemMetric metric = 0; metric < SYSTEM_METRIC_COUNT; metric++) {
        int part = PART_GAUGE + (int)metric;
        sample->system_from_ns[metric] = meter->timeline.window_ns;
        if (system_metrics.metrics[metric].kind != KIND_RATE)
            set(sample, metric, reading_has(reading, part) ? reading->gauges[metric] : NAN,
                meter_part_reason(reading, part));
    }
    measure_gpu_states(meter, reading);
    measure_gpu_limits(meter, reading);
    measure_clusters(meter, reading);
    measure_cpu(meter, reading);
    measure_rails(meter, reading);
}
