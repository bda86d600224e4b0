#include "daemon/source/processes/tracker.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"
#include "daemon/source/processes/follow.h"
#include "daemon/source/processes/script.h"

enum {
    ARGUMENT_TRIES =
        3, /* they cannot be read in the middle of an exec, nor ever for another user */
    /* A walk of the clients can end early, so one that is missing may be back. */
    READINGS_CLIENT_KEPT = 256,
};

/* A process that is tracked, or a bystander: one that was identified to see whether a job wants it,
 * and is remembered so as not to be identified at each reading. */
typedef struct {
    ProcessReading process;
    KernelProcess *handle;
    bool tracked;
    bool unread;             /* the latest read failed */
    unsigned argument_tries; /* left */
    uint64_t identified_at;  /* this and the next count readings */
    uint64_t born_at;        /* 0 if it was there before the pids were listed */
    char job[NAME_BYTES];
} Known;

/* Entries stay where they are, and only these small slots are moved to keep them sorted. */
typedef struct {
    uint64_t pid;
    Known *known;
} Slot;

/* A client whose process has been looked for, whether or not it was still there. */
typedef struct {
    uint64_t id;
    uint64_t seen_at;
} SettledClient;

/* What the follows need. */
typedef struct {
    bool listing, scripts, jobs;
} Needs;

struct Tracker {
    Kernel *kernel;
    Followers *followers;
    ARRAY(Slot) slots;
    ARRAY(SettledClient) clients;
    uint64_t reading_number;
    bool listed_before; /* so a pid that is not known is newborn */
    Needs needs;
    PidList pids;
    Candidates candidates;
};

Tracker *tracker_create() {
    Tracker *tracker = alloc_zeroed(1, sizeof *tracker);
    tracker->kernel = kernel_create();
    tracker->followers = followers_create();
    return tracker;
}

/* Leaves a hole for `close_holes`. */
static void forget(Slot *slot) {
    if (slot->known->tracked)
        kernel_process_close(slot->known->handle);
    free(slot->known);
    slot->known = nullptr;
}

static void close_holes(Tracker *tracker) {
    size_t kept = 0;
    for (size_t i = 0; i < tracker->slots.count; i++)
        if (tracker->slots.items[i].known)
            tracker->slots.items[kept++] = tracker->slots.items[i];
    tracker->slots.count = kept;
}

void tracker_destroy(Tracker *tracker) {
    if (!tracker)
        return;
    for (size_t i = 0; i < tracker->slots.count; i++)
        forget(&tracker->slots.items[i]);
    ARRAY_FREE(&tracker->slots);
    ARRAY_FREE(&tracker->clients);
    ARRAY_FREE(&tracker->pids);
    ARRAY_FREE(&tracker->candidates);
    followers_destroy(tracker->followers);
    kernel_destroy(tracker->kernel);
    free(tracker);
}

static Known *find_known(const Tracker *tracker, int32_t pid) {
    size_t index = ARRAY_LOWER_BOUND(&tracker->slots, (uint64_t)pid);
    bool found = index < tracker->slots.count && tracker->slots.items[index].pid == (uint64_t)pid;
    return found ? tracker->slots.items[index].known : nullptr;
}

/* The blocks hold secrets and can be large, so none is kept for the next process. */
static void read_arguments(Tracker *tracker, Known *known) {
    if (known->argument_tries == 0 || known->process.zombie)
        return;
    known->argument_tries--;
    StringBlock arguments = {};
    StringBlock environment = {};
    if (kernel_read_arguments(tracker->kernel, known->process.pid, &arguments, &environment)) {
        known->argument_tries = 0;
        script_find(&arguments, known->process.script);
        const char *job = known->born_at ? script_find_job(&environment) : nullptr;
        if (job && strlen(job) < sizeof known->job)
            text_copy(known->job, sizeof known->job, job, strlen(job));
    }
    ARRAY_FREE(&arguments);
    ARRAY_FREE(&environment);
}

/* Makes the entry of a pid that is not tracked say who holds that pid now. */
static KernelStatus identify(Tracker *tracker, Known *known) {
    if (known->identified_at == tracker->reading_number)
        return KERNEL_OK;
    ProcessReading fresh;
    process_reading_init(&fresh, known->process.pid);
    KernelStatus status = kernel_identify(tracker->kernel, &fresh);
    if (status != KERNEL_OK)
        return status;
    if (known->identified_at != 0 && fresh.id == known->process.id)
        fresh.follows = known->process.follows;
    else
        *known = (Known){.born_at = tracker->listed_before ? tracker->reading_number : 0};
    known->process = fresh;
    known->identified_at = tracker->reading_number;
    known->argument_tries = ARGUMENT_TRIES;
    return KERNEL_OK;
}

static KernelStatus meet(Tracker *tracker, int32_t pid, Known **known) {
    if (pid < 0)
        return KERNEL_GONE;
    *known = find_known(tracker, pid);
    if (*known)
        return (*known)->tracked ? KERNEL_OK : identify(tracker, *known);
    Known newcomer = {.process.pid = pid};
    KernelStatus status = identify(tracker, &newcomer);
    if (status != KERNEL_OK)
        return status;
    *known = alloc_zeroed(1, sizeof **known);
    **known = newcomer;
    size_t index = ARRAY_LOWER_BOUND(&tracker->slots, (uint64_t)pid);
    *ARRAY_INSERT(&tracker->slots, index) = (Slot){(uint64_t)pid, *known};
    return KERNEL_OK;
}

static KernelStatus read_process(Tracker *tracker, Known *known) {
    bool replaced = false;
    KernelStatus status =
        kernel_process_read(tracker->kernel, known->handle, &known->process, &replaced);
    known->unread = status != KERNEL_OK;
    if (replaced) {
        known->process.script[0] = '\0';
        known->argument_tries = ARGUMENT_TRIES;
    }
    if (status != KERNEL_GONE)
        read_arguments(tracker, known);
    return status;
}

/* Of a process identified in this reading. If it has just ended, it is not tracked after all. */
static void track(Tracker *tracker, Known *known) {
    if (known->tracked)
        return;
    known->handle = kernel_process_open(tracker->kernel, &known->process);
    known->tracked = read_process(tracker, known) != KERNEL_GONE;
    if (!known->tracked)
        kernel_process_close(known->handle);
}

static int compare_pids(const void *left, const void *right) {
    int32_t a = *(const int32_t *)left;
    int32_t b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

static void sort_pids(PidList *pids) {
    for (size_t i = 1; i < pids->count; i++)
        if (pids->items[i - 1] > pids->items[i]) {
            ARRAY_SORT(pids, compare_pids);
            return;
        }
}

/* Reads the tracked, and forgets all that have ended. Without a listing that is every bystander. */
static void read_known(Tracker *tracker) {
    const PidList *pids = &tracker->pids;
    size_t next = 0;
    for (size_t i = 0; i < tracker->slots.count; i++) {
        Slot *slot = &tracker->slots.items[i];
        int32_t pid = slot->known->process.pid;
        while (next < pids->count && pids->items[next] < pid)
            next++;
        bool listed = next < pids->count && pids->items[next] == pid;
        if (slot->known->tracked ? read_process(tracker, slot->known) == KERNEL_GONE : !listed)
            forget(slot);
    }
    close_holes(tracker);
}

/* A newborn seen between its fork and its exec still has its parent's name, and a wrapper can exec
 * much later. So while a job goes by name, it is identified again each time its age has doubled. */
static bool is_due_another_look(const Tracker *tracker, const Known *known) {
    uint64_t age = tracker->reading_number - known->born_at;
    return tracker->needs.scripts && known->born_at != 0 && (age & (age - 1)) == 0;
}

static void meet_listed(Tracker *tracker, bool track_all, bool look_again) {
    for (size_t i = 0; i < tracker->pids.count; i++) {
        Known *known = find_known(tracker, tracker->pids.items[i]);
        if (known && known->tracked)
            continue;
        if ((!known || track_all || look_again || is_due_another_look(tracker, known)) &&
            meet(tracker, tracker->pids.items[i], &known) != KERNEL_OK)
            continue;
        if (track_all)
            track(tracker, known);
        else if ((tracker->needs.jobs && known->born_at != 0) ||
                 (tracker->needs.scripts && script_is_possible(known->process.name)))
            read_arguments(tracker, known);
    }
}

/* Only a client's first appearance tracks a process: later its pid may be a stranger's. */
static void track_clients(Tracker *tracker, const Reading *reading) {
    for (size_t i = 0; i < reading->clients.count; i++) {
        const ClientReading *client = &reading->clients.items[i];
        size_t index = ARRAY_LOWER_BOUND(&tracker->clients, client->id);
        if (index == tracker->clients.count || tracker->clients.items[index].id != client->id) {
            Known *known = nullptr;
            KernelStatus status = meet(tracker, client->pid, &known);
            if (status == KERNEL_FAILED)
                continue;
            if (status == KERNEL_OK)
                track(tracker, known);
            ARRAY_INSERT(&tracker->clients, index)->id = client->id;
        }
        tracker->clients.items[index].seen_at = tracker->reading_number;
    }
    size_t kept = 0;
    for (size_t i = 0; i < tracker->clients.count; i++)
        if (tracker->reading_number - tracker->clients.items[i].seen_at <= READINGS_CLIENT_KEPT)
            tracker->clients.items[kept++] = tracker->clients.items[i];
    tracker->clients.count = kept;
}

/* Returns the new follows that must wait, because one of their pids could not be identified. */
static uint64_t track_first_pids(Tracker *tracker, const Follow *follows, uint64_t unstarted) {
    uint64_t postponed = 0;
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        for (size_t i = 0; (unstarted >> slot & 1) && i < follows[slot].pid_count; i++) {
            Known *known;
            KernelStatus status = meet(tracker, follows[slot].pids[i], &known);
            if (status == KERNEL_OK)
                track(tracker, known);
            if (status == KERNEL_FAILED)
                postponed |= UINT64_C(1) << slot;
        }
    return postponed;
}

static void track_members(Tracker *tracker, const Follow *follows, uint64_t postponed) {
    ARRAY_RESERVE(&tracker->candidates, tracker->slots.count);
    tracker->candidates.count = tracker->slots.count;
    for (size_t i = 0; i < tracker->slots.count; i++) {
        Known *known = tracker->slots.items[i].known;
        bool newborn =
            known->born_at != 0 && tracker->reading_number - known->born_at < ARGUMENT_TRIES;
        tracker->candidates.items[i] =
            (Candidate){&known->process, newborn ? known->job : nullptr, known->born_at != 0};
    }
    followers_mark_candidates(tracker->followers, follows, postponed, &tracker->candidates);
    for (size_t i = 0; i < tracker->slots.count; i++) {
        Known *known = tracker->slots.items[i].known;
        /* Identifying it again clears `follows` if the pid has changed hands. */
        if (!known->tracked && known->process.follows && identify(tracker, known) == KERNEL_OK &&
            known->process.follows)
            track(tracker, known);
    }
}

static void report(const Known *known, ProcessReadings *list) {
    ARRAY_RESERVE(list, list->count + 1);
    ProcessReading *process = &list->items[list->count++];
    *process = known->process;
    for (int i = 0; known->unread && i < LIFETIME_METRIC_COUNT; i++)
        process->counters[i] = UNREAD;
}

static void inspect(Tracker *tracker, int32_t pid, bool tracked_are_fresh, ProcessReadings *list) {
    const Known *known = find_known(tracker, pid);
    if (known && known->tracked && tracked_are_fresh) {
        report(known, list);
        return;
    }
    Known visitor = {};
    process_reading_init(&visitor.process, pid);
    KernelStatus status = pid < 0 ? KERNEL_GONE : identify(tracker, &visitor);
    if (status == KERNEL_OK)
        track(tracker, &visitor);
    if (visitor.tracked)
        kernel_process_close(visitor.handle);
    if (visitor.tracked || status == KERNEL_FAILED)
        report(&visitor, list);
}

static Needs needs_of(const SourceRequest *request) {
    Needs needs = {.listing = request->all_processes};
    for (int slot = 0; slot < MAX_FOLLOWS; slot++) {
        const Follow *follow = &request->follows[slot];
        if (follow->id == 0)
            continue;
        needs.listing = needs.listing || follow->children || follow->name[0];
        needs.scripts = needs.scripts || follow->name[0];
        needs.jobs = needs.jobs || (follow->children && follow->job[0]);
    }
    return needs;
}

static bool read_processes(Tracker *tracker, const SourceRequest *request, Reading *reading) {
    tracker->needs = needs_of(request);
    tracker->pids.count = 0;
    /* To go on without the list would pass some of the processes off as all of them. */
    if (tracker->needs.listing && !kernel_list_pids(tracker->kernel, &tracker->pids)) {
        reading_fail(reading, PART_PROCESSES, "cannot list the processes: %s", strerror(errno));
        return false;
    }
    sort_pids(&tracker->pids);
    tracker->listed_before = tracker->listed_before && tracker->needs.listing;
    uint64_t unstarted = followers_unstarted(tracker->followers, request->follows);
    read_known(tracker);
    /* The first look at every pid takes milliseconds, which must not move a job's edge. */
    uint64_t postponed = track_first_pids(tracker, request->follows, unstarted);
    if (reading_has(reading, PART_CLIENTS))
        track_clients(tracker, reading);
    /* Bystanders met for an earlier job may have changed their names since. */
    bool new_name = false;
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        new_name = new_name || ((unstarted >> slot & 1) && request->follows[slot].name[0]);
    meet_listed(tracker, request->all_processes, new_name);
    track_members(tracker, request->follows, postponed);
    tracker->listed_before = tracker->needs.listing;

    for (size_t i = 0; i < tracker->slots.count; i++)
        if (tracker->slots.items[i].known->tracked)
            report(tracker->slots.items[i].known, &reading->processes);
    reading_mark_read(reading, PART_PROCESSES);
    return true;
}

void tracker_read(Tracker *tracker, const SourceRequest *request, Reading *reading) {
    tracker->reading_number++;
    reading->processes.count = reading->inspected.count = 0;
    bool fresh = read_processes(tracker, request, reading);
    for (size_t i = 0; i < request->inspect_pids.count; i++)
        inspect(tracker, request->inspect_pids.items[i], fresh, &reading->inspected);
}
