#include "daemon/source/darwin/gpu_report.h"

#include <string.h>

enum { ENERGY_QUERY, STATES_QUERY };

static const struct {
    const char *name;
    const char *description;
    int part;
} state_channels[] = {
    {"GPUPH", "channel GPUPH", PART_GPU_STATES},
    {"GPU_CLTM", "channel GPU_CLTM", PART_GPU_THROTTLE_STATES},
    {"GPU_PPM", "channel GPU_PPM", PART_GPU_LIMIT_STATES},
};

/* The group's other channels come from the power manager, whose sample is the dear one. */
static int energy_role(const char *name) {
    return rail_of_channel(name) == RAIL_GPU ? RAIL_GPU : ROLE_NONE;
}

static int states_role(const char *name) {
    for (size_t i = 0; i < COUNT_OF(state_channels); i++)
        if (strcmp(name, state_channels[i].name) == 0)
            return (int)i;
    return ROLE_NONE;
}

static const ChannelQuery queries[] = {
    [ENERGY_QUERY] = {"Energy Model", nullptr, energy_role},
    [STATES_QUERY] = {"GPU Stats", nullptr, states_role},
};

void gpu_report_init(GpuReport *report) {
    report->subscription = (Subscription){.queries = queries, .query_count = COUNT_OF(queries)};
    report->running_ticks = UNREAD;
}

void gpu_report_finish(GpuReport *report) {
    subscription_finish(&report->subscription);
}

static bool read_states(const Subscription *subscription, size_t role, StateCounters *states,
                        Reading *reading) {
    int part = state_channels[role].part;
    for (size_t i = 0; i < subscription->channels.count; i++) {
        const Channel *channel = &subscription->channels.items[i];
        if (channel->query == STATES_QUERY && channel->role == (int)role &&
            channel_states(subscription, channel, states)) {
            reading_mark_read(reading, part);
            return true;
        }
    }
    subscription_fail(subscription, STATES_QUERY, state_channels[role].description, reading, part);
    return false;
}

/* A channel can be listed and never filled. Its 0 is believed only until the GPU has run. */
static void doubt_empty_rail(GpuReport *report, Reading *reading) {
    if (!reading_has(reading, PART_RAIL + RAIL_GPU) || report->rail.nj > 0)
        return;
    if (reading_has(reading, PART_GPU_STATES)) {
        uint64_t running_ticks = 0;
        for (size_t i = 0; i < reading->gpu_states.count; i++)
            if (reading->gpu_states.items[i].name[0] == 'P')
                running_ticks += reading->gpu_states.items[i].ticks;
        report->ran_without_energy |= running_ticks > report->running_ticks;
        report->running_ticks = running_ticks;
    }
    if (report->ran_without_energy)
        reading_fail(reading, PART_RAIL + RAIL_GPU, "the GPU has run, and its energy stays at 0");
}

void gpu_report_read(GpuReport *report, Reading *reading) {
    Subscription *subscription = &report->subscription;
    StateCounters *const states[COUNT_OF(state_channels)] = {
        &reading->gpu_states, &reading->gpu_throttle_states, &reading->gpu_limit_states};

    subscription_sample(subscription, reading->clocks.awake_ns);
    unsigned lacking = !rail_sum_read(&report->rail, subscription, ENERGY_QUERY, RAIL_GPU, reading);
    for (size_t role = 0; role < COUNT_OF(state_channels); role++)
        lacking = lacking << 1 | !read_states(subscription, role, states[role], reading);
    doubt_empty_rail(report, reading);
    subscription_note_lacking(subscription, lacking, reading->clocks.awake_ns);
}
