#include "daemon/sampler/lane.h"

#include "common/units.h"

constexpr uint64_t FAST_STALL_NS = 20 * NS_PER_MS;
constexpr uint64_t SLOW_STALL_NS = 250 * NS_PER_MS;

constexpr int MOST_ATTEMPTS = 3;

/* Rates are divided by the clocks taken before a read. If it stalled, or spent its time finding
 * what to read, those are wrong for what it read last, so it is done again. */
static void take_reading(Lane *lane) {
    SourceRequest *request = &lane->request;
    Reading *reading = &lane->reading;
    uint64_t stall_ns = request->wants & WANT_FAST ? FAST_STALL_NS : SLOW_STALL_NS;
    for (int attempt = 1;; attempt++) {
        reading->clocks = source_clocks();
        source_read(lane->source, request, reading);
        uint64_t took_ns = source_clocks().awake_ns - reading->clocks.awake_ns;
        bool stalled = took_ns > stall_ns + 2 * lane->usual_ns;
        lane->usual_ns = stalled && attempt < MOST_ATTEMPTS ? min_u64(took_ns, stall_ns) : took_ns;
        if (!stalled || attempt == MOST_ATTEMPTS)
            return;
        /* Gauges are kept, since a second read would cut the driver's own window short. */
        request->wants &= ~(unsigned)WANT_GAUGES;
        reading_empty_lists(reading);
    }
}

static void run(void *argument) {
    Lane *lane = argument;
    uv_mutex_lock(&lane->mutex);
    while (!lane->stopping) {
        if (!lane->has_work) {
            uv_cond_wait(&lane->work, &lane->mutex);
            continue;
        }
        uv_mutex_unlock(&lane->mutex);
        if (lane->request.wants)
            take_reading(lane);
        else
            lane->dump = source_dump(lane->source);
        uv_mutex_lock(&lane->mutex);
        lane->has_work = false;
        if (!lane->stopping)
            uv_async_send(lane->returned);
    }
    /* An abandoned lane stays reachable from here until the process exits. */
    while (lane->abandoned)
        uv_cond_wait(&lane->work, &lane->mutex);
    uv_mutex_unlock(&lane->mutex);
}

Lane *lane_create(Source *source, uv_async_t *returned) {
    Lane *lane = alloc_zeroed(1, sizeof *lane);
    lane->source = source;
    lane->returned = returned;
    if (uv_mutex_init(&lane->mutex) || uv_cond_init(&lane->work) ||
        uv_thread_create(&lane->thread, run, lane))
        abort(); /* out of memory */
    return lane;
}

void lane_lend(Lane *lane) {
    lane->lent = true;
    uv_mutex_lock(&lane->mutex);
    lane->has_work = true;
    uv_mutex_unlock(&lane->mutex);
    uv_cond_signal(&lane->work);
}

bool lane_collect(Lane *lane) {
    if (!lane->lent)
        return false;
    uv_mutex_lock(&lane->mutex);
    lane->lent = lane->has_work;
    uv_mutex_unlock(&lane->mutex);
    return !lane->lent;
}

bool lane_destroy(Lane *lane) {
    uv_mutex_lock(&lane->mutex);
    bool reading = lane->has_work;
    lane->stopping = true;
    lane->abandoned = reading;
    uv_cond_signal(&lane->work);
    uv_mutex_unlock(&lane->mutex);
    if (reading)
        return false;

    uv_thread_join(&lane->thread);
    uv_cond_destroy(&lane->work);
    uv_mutex_destroy(&lane->mutex);
    json_decref(lane->dump);
    reading_finish(&lane->reading);
    ARRAY_FREE(&lane->request.inspect_pids);
    free(lane);
    return true;
}
