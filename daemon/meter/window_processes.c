#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/meter/window.h"

static const struct {
    ProcessMetric metric;
    int flow;
    double scale;
} rates[] = {
    {PROCESS_CPU_PERCENT, USE_CPU_NS, 1e-7},
    {PROCESS_CPU_POWER, USE_CPU_NJ, 1e-9},
    {PROCESS_IDLE_WAKEUPS, FLOW_IDLE_WAKEUPS, 1},
    {PROCESS_INTERRUPT_WAKEUPS, FLOW_INTERRUPT_WAKEUPS, 1},
    {PROCESS_PAGEINS, FLOW_PAGEINS, 1},
    {PROCESS_DISK_READ, FLOW_DISK_READ, 1},
    {PROCESS_DISK_WRITE, FLOW_DISK_WRITE, 1},
};

static const struct {
    ProcessMetric metric;
    LifetimeMetric counter;
} gauges[] = {
    {PROCESS_MEMORY, LIFETIME_MEMORY},           {PROCESS_RESIDENT, LIFETIME_RESIDENT},
    {PROCESS_GPU_MEMORY, LIFETIME_GPU_MEMORY},   {PROCESS_THREADS, LIFETIME_THREADS},
    {PROCESS_PEAK_MEMORY, LIFETIME_PEAK_MEMORY}, {PROCESS_WIRED, LIFETIME_WIRED},
    {PROCESS_NEURAL, LIFETIME_NEURAL},
};

static bool is_active(const Process *process) {
    return process->flows[USE_GPU_NS].window.value > 0 ||
           process->flows[USE_CPU_NS].window.value > 0;
}

static double rate(const Process *process, int use, const Timeline *timeline) {
    Flow flow = process->flows[use];
    /* It used nothing after it ended. */
    if (process->gone && amount_is_measured(flow.window))
        flow.window.until_ns = timeline->now_ns;
    return flow_rate(&flow, timeline);
}

/* Leaves the process's weighted GPU time where its share of the power will go. */
static void measure(const Meter *meter, const Process *process, SampleProcess *row) {
    const Timeline *timeline = &meter->timeline;
    row->pid = process->reading.pid;
    row->active = is_active(process);
    row->ended = process->gone;
    memcpy(row->name, process->reading.name, NAME_BYTES);
    memcpy(row->script, process->reading.script, SCRIPT_BYTES);
    memcpy(row->app, process->app, NAME_BYTES);

    double *values = row->values;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        values[rates[i].metric] = rate(process, rates[i].flow, timeline) * rates[i].scale;
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        uint64_t value = process->reading.counters[gauges[i].counter];
        values[gauges[i].metric] = process->listed && value != UNREAD ? (double)value : NAN;
    }
    double cycles = rate(process, FLOW_CYCLES, timeline);
    values[PROCESS_IPC] = cycles > 0 ? rate(process, FLOW_INSTRUCTIONS, timeline) / cycles : NAN;

    bool gpu_known = meter->clients_fresh && !process->gpu_blind;
    values[PROCESS_GPU_PERCENT] = gpu_known ? rate(process, USE_GPU_NS, timeline) * 1e-7 : NAN;
    values[PROCESS_GPU_POWER] = values[PROCESS_GPU_PERCENT];
    if (values[PROCESS_GPU_POWER] > 0)
        values[PROCESS_GPU_POWER] *= app_table_cost(&meter->apps, process, timeline->now_ns);
}

static bool passed_amid_buffer(const Meter *meter) {
    return meter->amid_buffer_since_ns <= meter->timeline.window_ns;
}

static void share_gpu_power(Meter *meter) {
    Sample *sample = &meter->sample;
    double weights = 0;
    for (size_t i = 0; i < sample->processes.count; i++)
        weights += fmax(sample->processes.items[i].values[PROCESS_GPU_POWER], 0);
    double power_w = meter->clients.incomplete || passed_amid_buffer(meter)
                         ? NAN
                         : sample->system[SYSTEM_GPU_POWER];
    for (size_t i = 0; i < sample->processes.count; i++)
        sample->processes.items[i].values[PROCESS_GPU_POWER] *=
            weights > 0 ? power_w / weights : power_w;
}

static const char *gpu_reason(const Meter *meter, ProcessMetric metric) {
    if (metric == PROCESS_GPU_POWER && isnan(meter->sample.system[SYSTEM_GPU_POWER]))
        return meter->sample.system_reasons[SYSTEM_GPU_POWER];
    if (metric == PROCESS_GPU_POWER && passed_amid_buffer(meter))
        return "a long command buffer is running, and its time is credited when it ends";
    return "a GPU client's time could not be read, or has no baseline yet";
}

/* Why the metric is unknown for the first process that lacks it; empty if none does. */
static const char *reason_for(const Meter *meter, const Reading *reading, ProcessMetric metric) {
    bool is_gpu = metric == PROCESS_GPU_PERCENT || metric == PROCESS_GPU_POWER;
    if (is_gpu && !meter->clients_fresh)
        return meter_part_reason(reading, PART_CLIENTS);
    if (!is_gpu && !meter->processes_fresh)
        return meter_part_reason(reading, PART_PROCESSES);
    for (size_t i = 0; i < meter->sample.processes.count; i++) {
        const SampleProcess *row = &meter->sample.processes.items[i];
        if (!isnan(row->values[metric]))
            continue;
        const Process *process = process_table_holder(&meter->processes, row->pid);
        if (is_gpu)
            return gpu_reason(meter, metric);
        if (!process || process->gone)
            return "the process ended in this window";
        return metric == PROCESS_IPC
                   ? process_metrics.metrics[metric].null_when
                   : process_unread_reason(&process->reading, &process_metrics.metrics[metric]);
    }
    return "";
}

void window_close(Meter *meter, const Reading *reading) {
    Sample *sample = &meter->sample;
    sample->seq++;
    sample->clocks = meter->clocks;
    sample->window_ns = meter->timeline.now_ns - meter->timeline.window_ns;
    uint64_t elapsed_ns = meter->clocks.elapsed_ns - meter->window_start.elapsed_ns;
    sample->slept_ns = elapsed_ns > sample->window_ns ? elapsed_ns - sample->window_ns : 0;

    sample->processes.count = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        const Process *process = meter->processes.all.items[i];
        if (process->end_elapsed_ns == NO_TIME || is_active(process))
            measure(meter, process, ARRAY_PUSH(&sample->processes));
    }
    share_gpu_power(meter);

    for (ProcessMetric metric = 0; metric < PROCESS_METRIC_COUNT; metric++)
        snprintf(sample->process_reasons[metric], REASON_BYTES, "%s",
                 reason_for(meter, reading, metric));
}
