#include "daemon/source/processes/follow.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

/* A child is listed at the latest in the reading after its parent's last. The rest is slack for a
 * child that could not be identified at once. */
constexpr int READINGS_KEPT_AFTER_EXIT = 8;

typedef struct {
    uint64_t id;
    int32_t pid;
    unsigned readings_missed;
    uint64_t follows;
    uint64_t start_awake_ns;
    double start_time_s;
} Member;

struct Followers {
    uint64_t follow_ids[MAX_FOLLOWS];
    uint64_t enclosing[MAX_FOLLOWS]; /* the follows that all of this one's first pids belong to */
    ARRAY(Member) members;           /* sorted by id */
    Candidates scratch;
};

static uint64_t bit(int slot) {
    return UINT64_C(1) << slot;
}

Followers *followers_create() {
    return alloc_zeroed(1, sizeof(Followers));
}

void followers_destroy(Followers *followers) {
    if (!followers)
        return;
    ARRAY_FREE(&followers->members);
    ARRAY_FREE(&followers->scratch);
    free(followers);
}

static int compare_pid(const void *pid, const void *candidate) {
    int32_t wanted = *(const int32_t *)pid;
    int32_t found = ((const Candidate *)candidate)->process->pid;
    return (wanted > found) - (wanted < found);
}

static int compare_candidates(const void *left, const void *right) {
    return compare_pid(&((const Candidate *)left)->process->pid, right);
}

static const Candidate *find_candidate(const Candidates *candidates, int32_t pid) {
    if (candidates->count == 0)
        return nullptr;
    return bsearch(&pid, candidates->items, candidates->count, sizeof(Candidate), compare_pid);
}

static ProcessReading *find_process(const Candidates *candidates, int32_t pid) {
    const Candidate *found = find_candidate(candidates, pid);
    return found ? found->process : nullptr;
}

static Member *find_member(const Followers *followers, const ProcessReading *process) {
    for (size_t i = ARRAY_LOWER_BOUND(&followers->members, process->id);
         i < followers->members.count && followers->members.items[i].id == process->id; i++)
        if (followers->members.items[i].pid == process->pid)
            return &followers->members.items[i];
    return nullptr;
}

/* Returns whether any of the follows is new to the process. */
static bool join(Followers *followers, ProcessReading *process, uint64_t follows) {
    if ((follows & ~process->follows) == 0)
        return false;
    process->follows |= follows;
    Member *member = find_member(followers, process);
    if (!member) {
        size_t index = ARRAY_LOWER_BOUND(&followers->members, process->id);
        member = ARRAY_INSERT(&followers->members, index);
    }
    *member = (Member){.id = process->id,
                       .pid = process->pid,
                       .follows = process->follows,
                       .start_awake_ns = process->start_awake_ns,
                       .start_time_s = process->start_time_s};
    return true;
}

/* A ppid can outlive the parent, and then names whoever got that pid next. Linux gives a start to
 * within a tick, and on clocks that a suspend or a new time can shift, so all that are known must
 * agree by a margin. */
static bool is_younger(const Member *member, const ProcessReading *process) {
    const double margin_s = 0.05;
    bool awake_known = member->start_awake_ns != UNREAD && process->start_awake_ns != UNREAD;
    double awake_gap_s = from_nano(member->start_awake_ns) - from_nano(process->start_awake_ns);
    double wall_gap_s = member->start_time_s - process->start_time_s;
    return fmin(awake_known ? awake_gap_s : (double)NAN, wall_gap_s) > margin_s;
}

static const Member *find_parent(const Followers *followers, const Candidates *candidates,
                                 const ProcessReading *child) {
    const Member *members = followers->members.items;
    size_t count = followers->members.count;
    if (child->parent_id != 0) {
        size_t index = ARRAY_LOWER_BOUND(&followers->members, child->parent_id);
        return index < count && members[index].id == child->parent_id ? &members[index] : nullptr;
    }
    const ProcessReading *living = find_process(candidates, child->ppid);
    const Member *parent = living ? find_member(followers, living) : nullptr;
    /* One that left earlier than this very reading may have passed its pid on since. */
    for (size_t i = 0; !living && child->ppid > 1 && i < count; i++)
        if (members[i].pid == child->ppid && members[i].readings_missed == 1)
            parent = &members[i];
    return parent && !is_younger(parent, child) ? parent : nullptr;
}

static bool is_shell(const ProcessReading *process) {
    size_t bytes = strlen(process->name);
    return bytes >= 2 && strcmp(process->name + bytes - 2, "sh") == 0;
}

/* GPUPROC_JOB counts only for an orphan, since people also export it in a shell to mark a job. */
static bool may_be_orphan(const Candidates *candidates, const ProcessReading *process) {
    const Candidate *found = find_candidate(candidates, process->ppid);
    if (process->ppid == 1 || !found)
        return true;
    const ProcessReading *parent = found->process;
    /* macOS hides its own shells' environment, so an orphaned one is known by its children. */
    if (process->parent_id != 0)
        return process->parent_id != parent->id ||
               (found->birth_seen && parent->ppid == 1 && is_shell(parent));
    /* Linux hands orphans to any ancestor that asks for them, and does not tell. No shell asks. */
    return !is_shell(parent);
}

static void join_by_name_or_job(Followers *followers, const Follow *follow, int slot, bool starting,
                                const Candidates *candidates) {
    bool takes_orphans = follow->children && follow->job[0] && !starting;
    for (size_t i = 0; i < candidates->count; i++) {
        ProcessReading *process = candidates->items[i].process;
        const char *job = candidates->items[i].job;
        if (process->follows & bit(slot))
            continue;
        if (follow->name[0] && (text_contains(process->name, follow->name) ||
                                text_contains(process->script, follow->name)))
            join(followers, process, bit(slot));
        else if (takes_orphans && job && strcmp(job, follow->job) == 0 &&
                 may_be_orphan(candidates, process))
            /* A run inside a run has replaced the outer one's GPUPROC_JOB. */
            join(followers, process, bit(slot) | followers->enclosing[slot]);
    }
}

static void join_descendants(Followers *followers, uint64_t inherited,
                             const Candidates *candidates) {
    /* Pids wrap, so a child can come before its parent. */
    for (bool grew = inherited != 0; grew;) {
        grew = false;
        for (size_t i = 0; i < candidates->count; i++) {
            ProcessReading *process = candidates->items[i].process;
            const Member *parent = find_parent(followers, candidates, process);
            if (parent && join(followers, process, parent->follows & inherited))
                grew = true;
        }
    }
}

static uint64_t shared_by_first_pids(const Follow *follow, const Candidates *candidates) {
    uint64_t shared = follow->pid_count ? UINT64_MAX : 0;
    for (size_t i = 0; i < follow->pid_count; i++) {
        const ProcessReading *process = find_process(candidates, follow->pids[i]);
        shared &= process ? process->follows : 0;
    }
    return shared;
}

/* Drops the follows that have ended, and returns the slots that go on. */
static uint64_t forget_ended(Followers *followers, const Follow follows[MAX_FOLLOWS]) {
    uint64_t going_on = 0;
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        if (follows[slot].id != 0 && follows[slot].id == followers->follow_ids[slot])
            going_on |= bit(slot);
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        followers->enclosing[slot] &= going_on;
    size_t kept = 0;
    for (size_t i = 0; i < followers->members.count; i++) {
        Member member = followers->members.items[i];
        member.follows &= going_on;
        if (member.follows && ++member.readings_missed <= READINGS_KEPT_AFTER_EXIT)
            followers->members.items[kept++] = member;
    }
    followers->members.count = kept;
    return going_on;
}

uint64_t followers_unstarted(const Followers *followers, const Follow follows[MAX_FOLLOWS]) {
    uint64_t unstarted = 0;
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        if (follows[slot].id != 0 && follows[slot].id != followers->follow_ids[slot])
            unstarted |= bit(slot);
    return unstarted;
}

void followers_mark_candidates(Followers *followers, const Follow follows[MAX_FOLLOWS],
                               uint64_t postponed, const Candidates *candidates) {
    uint64_t starting = followers_unstarted(followers, follows) & ~postponed;
    uint64_t active = forget_ended(followers, follows) | starting;
    for (size_t i = 0; i < candidates->count; i++) {
        ProcessReading *process = candidates->items[i].process;
        Member *member = find_member(followers, process);
        process->follows = member ? member->follows : 0;
        if (member)
            member->readings_missed = 0;
    }
    uint64_t inherited = 0;
    for (int slot = 0; slot < MAX_FOLLOWS; slot++) {
        if (!(active & bit(slot)))
            continue;
        const Follow *follow = &follows[slot];
        bool starts = starting & bit(slot);
        for (size_t i = 0; starts && i < follow->pid_count; i++) {
            ProcessReading *process = find_process(candidates, follow->pids[i]);
            if (process)
                join(followers, process, bit(slot));
        }
        join_by_name_or_job(followers, follow, slot, starts, candidates);
        followers->follow_ids[slot] = follow->id;
        inherited |= follow->children ? bit(slot) : 0;
    }
    join_descendants(followers, inherited, candidates);
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        if (starting & bit(slot))
            followers->enclosing[slot] =
                shared_by_first_pids(&follows[slot], candidates) & inherited;
}

void followers_mark(Followers *followers, const Follow follows[MAX_FOLLOWS],
                    ProcessReadings *processes) {
    Candidates *candidates = &followers->scratch;
    candidates->count = 0;
    bool following = followers->members.count > 0;
    for (int slot = 0; slot < MAX_FOLLOWS; slot++)
        following = following || follows[slot].id != 0;
    for (size_t i = 0; i < processes->count; i++) {
        processes->items[i].follows = 0;
        if (following)
            ARRAY_PUSH(candidates)->process = &processes->items[i];
    }
    ARRAY_SORT(candidates, compare_candidates);
    followers_mark_candidates(followers, follows, 0, candidates);
}
