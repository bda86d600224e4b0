#include "daemon/jobs/ledger.h"

#include <math.h>
#include <string.h>

#include "common/units.h"

void ledger_merge(Ledger *into, const Ledger *more) {
    into->awake_ns += more->awake_ns;
    into->elapsed_ns += more->elapsed_ns;
    into->known_sizes |= more->known_sizes;
    into->gpu_peak_percent = fmax(into->gpu_peak_percent, more->gpu_peak_percent);
    for (int use = 0; use < USE_COUNT; use++)
        into->uses[use] += more->uses[use];
    for (int size = 0; size < SIZE_COUNT; size++)
        into->peak_bytes[size] = max_u64(into->peak_bytes[size], more->peak_bytes[size]);
    for (int total = 0; total < TOTAL_FLOW_COUNT; total++) {
        into->machine[total] += more->machine[total];
        into->measured_ns[total] += more->measured_ns[total];
    }
}

static uint64_t weight_ns(uint64_t gpu_ns, uint64_t cpu_ns) {
    return 10 * gpu_ns + cpu_ns;
}

/* One that still runs gives way only to a newcomer that has just used more than it ever has. */
static bool make_room(Members *members, const Process *newcomer) {
    uint64_t newcomer_ns =
        weight_ns(newcomer->flows[USE_GPU_NS].step.value, newcomer->flows[USE_CPU_NS].step.value);
    size_t least = SIZE_MAX;
    uint64_t least_ns = UINT64_MAX;
    for (size_t i = 0; i < members->listed.count; i++) {
        const Member *member = &members->listed.items[i];
        uint64_t used_ns = weight_ns(member->uses[USE_GPU_NS], member->uses[USE_CPU_NS]);
        if (used_ns < least_ns && (member->end_elapsed_ns != NO_TIME || used_ns < newcomer_ns)) {
            least = i;
            least_ns = used_ns;
        }
    }
    if (least == SIZE_MAX)
        return false;
    const Member *leaving = &members->listed.items[least];
    for (int use = 0; use < USE_COUNT; use++)
        members->rest.uses[use] += leaving->uses[use];
    members->rest.known_uses |= leaving->known_uses;
    members->rest.lacking_uses |= leaving->lacking_uses;
    ARRAY_REMOVE(&members->listed, least, 1);
    return true;
}

bool members_list(const Members *members, uint64_t serial) {
    size_t at = ARRAY_LOWER_BOUND(&members->listed, serial);
    return at < members->listed.count && members->listed.items[at].serial == serial;
}

Member *members_enter(Members *members, const Process *process, bool *is_new) {
    size_t at = ARRAY_LOWER_BOUND(&members->listed, process->serial);
    *is_new = at == members->listed.count || members->listed.items[at].serial != process->serial;
    if (*is_new) {
        if (members->listed.count == members->most && !make_room(members, process))
            return &members->rest;
        at = ARRAY_LOWER_BOUND(&members->listed, process->serial);
        ARRAY_INSERT(&members->listed, at)->serial = process->serial;
    }
    Member *member = &members->listed.items[at];
    member->pid = process->reading.pid;
    memcpy(member->name, process->reading.name, NAME_BYTES);
    memcpy(member->script, process->reading.script, SCRIPT_BYTES);
    memcpy(member->app, process->app, NAME_BYTES);
    member->start_elapsed_ns = process->start_elapsed_ns;
    member->end_elapsed_ns = process->end_elapsed_ns;
    return member;
}
