#include "daemon/sampler/sampler.h"

#include <string.h>

#include "common/units.h"
#include "daemon/sampler/cadence.h"
#include "daemon/sampler/lane.h"

constexpr uint64_t FAST_OVERDUE_NS = NS_PER_S;
/* Also for the fast lane's first read, which has everything to find. */
constexpr uint64_t SLOW_OVERDUE_NS = 3 * NS_PER_S;
constexpr uint64_t DUMP_OVERDUE_NS = 30 * NS_PER_S;
/* How long a reading waits for its slow parts, which otherwise join the next one. */
constexpr uint64_t SLOW_PATIENCE_NS = 100 * NS_PER_MS;
/* Timers count whole milliseconds. */
constexpr uint64_t TIMER_GRAIN_NS = NS_PER_MS;
constexpr uint64_t NEVER = UINT64_MAX;

static_assert(PART_COUNT <= 64, "a mask holds one bit for each part");

typedef struct {
    Lane *lane;
    uint64_t overdue_ns; /* on the source's awake clock, like every time here */
    bool gave_up;        /* so what it brings back is stale */
    bool has_result;
    uint64_t parts; /* a bit for each that it has ever marked */
} Errand;

/* A round lends the lanes and ends in one reading. */
typedef struct {
    Feed feed;
    Source *source;
    uv_timer_t timer;
    uv_async_t returned;
    int handles_open;

    Errand fast, slow;
    unsigned slow_owed; /* wants that no read has begun for */
    uint64_t slow_owed_since_ns;
    Cadence cadence;

    bool in_round, round_ticks, round_awaits_slow;
    uint64_t round_ns;
    uint64_t next_tick_ns; /* 0 until the first reading has set the grid */
} Sampler;

static void lend(Errand *errand, unsigned wants, uint64_t overdue_ns) {
    errand->lane->request.wants = wants;
    errand->overdue_ns = overdue_ns;
    errand->gave_up = false;
    lane_lend(errand->lane);
}

static void collect(Sampler *sampler, Errand *errand, uint64_t now_ns) {
    Lane *lane = errand->lane;
    if (!lane_collect(lane)) {
        errand->gave_up |= lane->lent && now_ns >= errand->overdue_ns;
    } else if (!lane->request.wants) {
        sampler->feed.dump = lane->dump;
        feed_answer(&sampler->feed.dumps);
        json_decref(lane->dump);
        sampler->feed.dump = lane->dump = nullptr;
    } else if (errand->gave_up) {
        for (int part = 0; part < PART_COUNT; part++)
            lane->reading.parts[part].state = PART_SKIPPED;
        reading_take(&sampler->feed.reading, &lane->reading); /* the machine's description holds */
        if (errand == &sampler->slow)
            sampler->slow_owed |= lane->request.wants;
    } else {
        errand->has_result = true;
    }
}

static void take_result(Errand *errand, Reading *current) {
    Reading *fresh = &errand->lane->reading;
    for (int part = 0; part < PART_COUNT; part++) {
        if (fresh->parts[part].state != PART_SKIPPED) {
            errand->parts |= UINT64_C(1) << part;
            fresh->parts[part].read_ns = min_u64(fresh->clocks.awake_ns, current->clocks.awake_ns);
        }
    }
    reading_take(current, fresh);
    errand->has_result = false;
}

static void fail_parts(const Errand *errand, Reading *current) {
    for (int part = 0; part < PART_COUNT; part++)
        if (errand->parts & UINT64_C(1) << part)
            reading_fail(current, part, "a call into the system has not returned");
}

/* A window cut short by the lateness of the one before would give noisy rates, so it is skipped. */
static void move_grid(Sampler *sampler, uint64_t read_ns) {
    Feed *feed = &sampler->feed;
    if (sampler->next_tick_ns == 0)
        sampler->next_tick_ns = read_ns;
    if (read_ns > sampler->next_tick_ns)
        feed->lateness_max_ns = max_u64(feed->lateness_max_ns, read_ns - sampler->next_tick_ns);
    uint64_t earliest_ns = max_u64(read_ns + feed->interval_ns / 4, sampler->next_tick_ns);
    uint64_t missed = (earliest_ns - sampler->next_tick_ns) / feed->interval_ns;
    feed->missed_ticks += missed;
    sampler->next_tick_ns += (missed + 1) * feed->interval_ns;
}

static void finish_round(Sampler *sampler, const Clocks *now) {
    Reading *current = &sampler->feed.reading;
    current->tick = sampler->round_ticks;
    current->inspected.count = 0;
    if (sampler->fast.has_result) {
        current->clocks = sampler->fast.lane->reading.clocks;
        take_result(&sampler->fast, current);
    } else {
        current->clocks = *now;
        fail_parts(&sampler->fast, current);
    }

    Errand *slow = &sampler->slow;
    bool slow_behind =
        sampler->slow_owed && now->awake_ns - sampler->slow_owed_since_ns >= SLOW_OVERDUE_NS;
    if (slow->has_result)
        take_result(slow, current);
    else if (slow->gave_up || slow_behind)
        fail_parts(slow, current);

    if (sampler->round_ticks)
        move_grid(sampler, current->clocks.awake_ns);
    sampler->in_round = false;
    feed_deliver(&sampler->feed);
}

static void lend_fast(Sampler *sampler, unsigned wants, uint64_t now_ns) {
    const Feed *feed = &sampler->feed;
    SourceRequest *request = &sampler->fast.lane->request;
    request->all_processes = feed->all_processes;
    memcpy(request->follows, feed->follows, sizeof request->follows);
    request->inspect_pids.count = 0;
    for (size_t i = 0; i < feed->taken.count; i++)
        if (feed->taken.items[i]->inspect_pid >= 0)
            *ARRAY_PUSH(&request->inspect_pids) = feed->taken.items[i]->inspect_pid;
    lend(&sampler->fast, wants, now_ns + (feed->has_reading ? FAST_OVERDUE_NS : SLOW_OVERDUE_NS));
}

static bool slow_is_free(const Sampler *sampler) {
    return !sampler->slow.lane->lent && !sampler->slow.has_result;
}

static void start_round(Sampler *sampler, const Clocks *now, bool ticks) {
    Feed *feed = &sampler->feed;
    unsigned wants = WANT_USAGE | feed_take_waits(feed);
    if (ticks)
        wants |= cadence_tick(&sampler->cadence, now, feed->interval_ns, feed->watchers > 0);
    sampler->in_round = true;
    sampler->round_ticks = ticks;
    sampler->round_ns = now->awake_ns;
    if (!sampler->fast.lane->lent)
        lend_fast(sampler, wants & WANT_FAST, now->awake_ns);

    if (!sampler->slow_owed)
        sampler->slow_owed_since_ns = now->awake_ns;
    sampler->slow_owed |= wants & WANT_SLOW;
    sampler->round_awaits_slow = sampler->slow_owed && slow_is_free(sampler);
    if (sampler->round_awaits_slow) {
        lend(&sampler->slow, sampler->slow_owed, now->awake_ns + SLOW_OVERDUE_NS);
        sampler->slow_owed = 0;
    }
}

/* When the open round can end even if no lane returns. */
static uint64_t round_deadline_ns(const Sampler *sampler) {
    uint64_t deadline_ns = 0;
    if (sampler->fast.lane->lent && !sampler->fast.gave_up)
        deadline_ns = sampler->fast.overdue_ns;
    if (sampler->round_awaits_slow && sampler->slow.lane->lent)
        deadline_ns =
            max_u64(deadline_ns,
                    sampler->round_ns + min_u64(SLOW_PATIENCE_NS, sampler->feed.interval_ns / 2));
    return deadline_ns;
}

static uint64_t next_extra_ns(const Sampler *sampler) {
    const Feed *feed = &sampler->feed;
    if (feed->queued.count > 0)
        return 0;
    return feed->extra_period_ns ? sampler->round_ns + feed->extra_period_ns : NEVER;
}

static void serve_dumps(Sampler *sampler, uint64_t now_ns) {
    if (sampler->feed.dumps.count == 0)
        return;
    if (slow_is_free(sampler))
        lend(&sampler->slow, 0, now_ns + DUMP_OVERDUE_NS);
    else if (sampler->slow.gave_up && sampler->slow.lane->lent)
        feed_answer(&sampler->feed.dumps);
}

static void on_timer(uv_timer_t *timer);

static void advance(Sampler *sampler) {
    Clocks now = source_clocks();
    collect(sampler, &sampler->fast, now.awake_ns);
    collect(sampler, &sampler->slow, now.awake_ns);

    /* Twice, since a round whose lanes all hang ends as it starts. */
    for (int turn = 0; turn < 2; turn++) {
        if (sampler->in_round && now.awake_ns >= round_deadline_ns(sampler))
            finish_round(sampler, &now);
        bool ticks = now.awake_ns + TIMER_GRAIN_NS > sampler->next_tick_ns;
        if (!sampler->in_round && (ticks || now.awake_ns + TIMER_GRAIN_NS > next_extra_ns(sampler)))
            start_round(sampler, &now, ticks);
    }
    serve_dumps(sampler, now.awake_ns);
    sampler->feed.reads_under_way = sampler->fast.lane->lent + sampler->slow.lane->lent;

    uint64_t due_ns = sampler->in_round ? round_deadline_ns(sampler)
                                        : min_u64(sampler->next_tick_ns, next_extra_ns(sampler));
    uv_update_time(sampler->timer.loop);
    uint64_t wait_ns = due_ns - min_u64(due_ns, source_clocks().awake_ns);
    uv_timer_start(&sampler->timer, on_timer, (wait_ns + NS_PER_MS - 1) / NS_PER_MS, 0);
}

static void on_timer(uv_timer_t *timer) {
    advance(timer->data);
}

static void on_returned(uv_async_t *returned) {
    advance(returned->data);
}

static void wake(Feed *feed) {
    uv_async_send(&((Sampler *)feed)->returned);
}

static void check_clock(Feed *feed) {
    advance((Sampler *)feed);
}

static void on_closed(uv_handle_t *handle) {
    Sampler *sampler = handle->data;
    if (--sampler->handles_open > 0)
        return;
    feed_finish(&sampler->feed);
    free(sampler);
}

static void stop(Feed *feed) {
    Sampler *sampler = (Sampler *)feed;
    bool fast_idle = lane_destroy(sampler->fast.lane);
    if (lane_destroy(sampler->slow.lane) && fast_idle)
        source_destroy(sampler->source);
    uv_close((uv_handle_t *)&sampler->timer, on_closed);
    uv_close((uv_handle_t *)&sampler->returned, on_closed);
}

Feed *sampler_start(uv_loop_t *loop, uint64_t interval_ns, bool all_processes) {
    static const FeedKind kind = {.wake = wake, .check_clock = check_clock, .stop = stop};
    Sampler *sampler = alloc_zeroed(1, sizeof *sampler);
    Feed *feed = &sampler->feed;
    feed->kind = &kind;
    feed->source_name = source_name;
    feed->interval_ns = interval_ns;
    feed->all_processes = all_processes;

    sampler->source = source_create();
    sampler->timer.data = sampler->returned.data = sampler;
    sampler->handles_open = 2;
    uv_timer_init(loop, &sampler->timer);
    uv_async_init(loop, &sampler->returned, on_returned);
    sampler->fast.lane = lane_create(sampler->source, &sampler->returned);
    sampler->slow.lane = lane_create(sampler->source, &sampler->returned);
    wake(feed);
    return feed;
}
