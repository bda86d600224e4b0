#include "daemon/meter/residency.h"

#include <math.h>
#include <string.h>

bool residency_read(Residency *residency, const StateCounters *states, uint64_t read_ns) {
    const StateCounters *before = &residency->baseline;
    if (before->count > 0 && read_ns <= residency->read_ns)
        return false;

    /* By name, since the keys of a recording have no order. A new state counts from zero. */
    bool comparable = before->count > 0;
    size_t found = 0;
    uint64_t ticks = 0;
    for (size_t i = 0; i < states->count && comparable; i++) {
        const StateCounter *state = &states->items[i];
        uint64_t before_ticks = 0;
        for (size_t offset = 0; offset < before->count; offset++) {
            const StateCounter *old = &before->items[(i + offset) % before->count];
            if (strcmp(old->name, state->name) == 0) {
                before_ticks = old->ticks;
                found++;
                break;
            }
        }
        comparable = state->ticks >= before_ticks;
        residency->gained[i] = state->ticks - before_ticks;
        ticks += residency->gained[i];
    }
    residency->ticks = comparable && found == before->count ? ticks : 0;
    residency->from_ns = residency->read_ns;
    residency->read_ns = read_ns;
    residency->baseline.count = states->count;
    memcpy(residency->baseline.items, states->items, states->count * sizeof *states->items);
    return true;
}

static const char *state_name(const Residency *residency, size_t state) {
    return residency->baseline.items[state].name;
}

static bool is_active(const char *name) {
    return strcmp(name, "OFF") != 0 && strcmp(name, "IDLE") != 0 && strcmp(name, "DOWN") != 0;
}

static bool is_limiter(const char *name) {
    return strcmp(name, "NO_CLTM") != 0;
}

static double percent_where(const Residency *residency, bool (*counts)(const char *name)) {
    uint64_t ticks = 0;
    for (size_t i = 0; i < residency->baseline.count; i++)
        if (counts(state_name(residency, i)))
            ticks += residency->gained[i];
    return residency->ticks ? 100 * (double)ticks / (double)residency->ticks : NAN;
}

double residency_state_percent(const Residency *residency, size_t state) {
    return residency->ticks ? 100 * (double)residency->gained[state] / (double)residency->ticks
                            : NAN;
}

/* Without the one state whose meaning is known, all time would seem to be of the other kind. */
static double percent_beside(const Residency *residency, bool (*counts)(const char *name)) {
    for (size_t i = 0; i < residency->baseline.count; i++)
        if (!counts(state_name(residency, i)))
            return percent_where(residency, counts);
    return NAN;
}

double residency_active_percent(const Residency *residency) {
    return percent_beside(residency, is_active);
}

double residency_throttled_percent(const Residency *residency) {
    return percent_beside(residency, is_limiter);
}

static double mean_over_active(const Residency *residency, const double *values) {
    double sum = 0;
    double ticks = 0;
    for (size_t i = 0; i < residency->baseline.count && residency->ticks; i++) {
        if (residency->gained[i] && is_active(state_name(residency, i))) {
            sum += values[i] * (double)residency->gained[i];
            ticks += (double)residency->gained[i];
        }
    }
    return ticks > 0 ? sum / ticks : NAN;
}

double residency_mean_label(const Residency *residency) {
    double labels[MAX_STATES];
    for (size_t i = 0; i < residency->baseline.count; i++) {
        const char *name = state_name(residency, i);
        char *end;
        labels[i] = strtod(name, &end);
        if (end == name || end[strspn(end, " %")])
            labels[i] = NAN;
    }
    return mean_over_active(residency, labels);
}

double residency_state_mhz(const Residency *residency, size_t state, const ClockTable *clocks,
                           ClockMapping mapping) {
    const char *name = state_name(residency, state);
    size_t entry = 0;
    if (mapping == CLOCK_BY_NAME && name[0] == 'P')
        entry = strtoul(name + 1, nullptr, 10);
    if (mapping == CLOCK_BY_ORDER && is_active(name))
        for (size_t i = 0; i <= state; i++)
            entry += is_active(state_name(residency, i));
    bool known = entry >= 1 && entry <= clocks->count && clocks->mhz[entry - 1] > 0;
    return known ? clocks->mhz[entry - 1] : NAN;
}

double residency_mean_mhz(const Residency *residency, const ClockTable *clocks,
                          ClockMapping mapping) {
    double mhz[MAX_STATES];
    for (size_t i = 0; i < residency->baseline.count; i++)
        mhz[i] = residency->gained[i] ? residency_state_mhz(residency, i, clocks, mapping) : 0;
    return mean_over_active(residency, mhz);
}
