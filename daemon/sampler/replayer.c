#include "daemon/sampler/replayer.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/units.h"
#include "daemon/log.h"
#include "daemon/recording/recording.h"
#include "daemon/source/processes/follow.h"

/* Clients get a turn this often, however far behind the replay is. */
constexpr uint64_t TURN_NS = 2 * NS_PER_MS;

/* About 73 years. Sums of moments must fit a signed integer. */
constexpr uint64_t LATEST_CLOCK_NS = UINT64_C(1) << 61;

constexpr int READINGS_CHECKED_FIRST = 2000;

typedef struct {
    Feed feed;
    RecordingReader *reader;
    Followers *followers;
    double speed;
    uv_timer_t timer;
    uv_idle_t idle;
    int handles_open;

    Reading next;
    bool has_next;
    uint64_t first_awake_ns, started_ns;
} Replayer;

static void deliver(Replayer *replayer) {
    Feed *feed = &replayer->feed;
    Reading *reading = &feed->reading;
    feed_take_waits(feed);
    reading->inspected.count = 0;
    if (reading_has(reading, PART_PROCESSES)) {
        followers_mark(replayer->followers, feed->follows, &reading->processes);
        for (size_t i = 0; feed->taken.count > 0 && i < reading->processes.count; i++)
            *ARRAY_PUSH(&reading->inspected) = reading->processes.items[i];
    }
    feed_deliver(feed);
}

/* The history is ordered by the elapsed clock, so that must gain what the awake clock does. */
static bool mend_clocks(const Feed *feed, Clocks *next, Problem *problem) {
    if (max_u64(next->awake_ns, next->elapsed_ns) >= LATEST_CLOCK_NS)
        return problem_set(problem, "the recording has an awake_ns or elapsed_ns of 2^61 or more");
    const Clocks *last = &feed->reading.clocks;
    if (feed->has_reading)
        next->elapsed_ns =
            max_u64(next->elapsed_ns, last->elapsed_ns + (next->awake_ns - last->awake_ns));
    return true;
}

static void read_ahead(Replayer *replayer) {
    Feed *feed = &replayer->feed;
    Problem problem;
    RecordingStatus status = recording_read(replayer->reader, &replayer->next, &problem);
    if (status == RECORDING_READING && !mend_clocks(feed, &replayer->next.clocks, &problem))
        status = RECORDING_BAD;
    replayer->has_next = status == RECORDING_READING;
    if (replayer->has_next)
        return;
    if (status == RECORDING_TORN)
        log_line("warning: %s", problem.text);
    recording_close(replayer->reader);
    replayer->reader = nullptr;
    reading_finish(&replayer->next);
    if (status == RECORDING_BAD) {
        feed->fail(feed->context, &problem);
    } else {
        feed->ended = true;
        feed->end(feed->context);
    }
}

static uint64_t wait_ns(const Replayer *replayer, uint64_t now_ns) {
    double due_ns =
        (double)(replayer->next.clocks.awake_ns - replayer->first_awake_ns) / replayer->speed;
    return (uint64_t)fmin(fmax(due_ns - (double)(now_ns - replayer->started_ns), 0), 0x1p62);
}

static void play_next(Replayer *replayer) {
    Reading played = replayer->feed.reading;
    replayer->feed.reading = replayer->next;
    replayer->feed.reading.machine = played.machine;
    replayer->next = played;
    deliver(replayer);
    read_ahead(replayer);
}

static void wake(Feed *feed);

static void on_timer(uv_timer_t *timer) {
    wake(timer->data);
}

static void on_idle(uv_idle_t *idle) {
    Replayer *replayer = idle->data;
    Feed *feed = &replayer->feed;
    uint64_t now_ns = uv_hrtime();
    if (replayer->started_ns == 0) {
        replayer->started_ns = now_ns;
        read_ahead(replayer);
        replayer->first_awake_ns = replayer->next.clocks.awake_ns;
    }
    for (uint64_t end_ns = now_ns + TURN_NS;
         replayer->has_next && wait_ns(replayer, now_ns) == 0;) {
        play_next(replayer);
        now_ns = uv_hrtime();
        if (now_ns > end_ns)
            return;
    }
    if (uv_is_closing((uv_handle_t *)idle))
        return;

    /* The newest reading is as fresh as a recording gets. */
    if (feed->queued.count > 0) {
        feed->reading.tick = false;
        deliver(replayer);
    }
    feed_answer(&feed->dumps);
    if (feed->queued.count == 0)
        uv_idle_stop(idle);
    if (replayer->has_next)
        uv_timer_start(&replayer->timer, on_timer, wait_ns(replayer, now_ns) / NS_PER_MS + 1, 0);
}

static void wake(Feed *feed) {
    uv_idle_start(&((Replayer *)feed)->idle, on_idle);
}

static void on_closed(uv_handle_t *handle) {
    Replayer *replayer = handle->data;
    if (--replayer->handles_open > 0)
        return;
    if (replayer->reader)
        recording_close(replayer->reader);
    followers_destroy(replayer->followers);
    reading_finish(&replayer->next);
    feed_finish(&replayer->feed);
    free(replayer);
}

static void stop(Feed *feed) {
    Replayer *replayer = (Replayer *)feed;
    uv_close((uv_handle_t *)&replayer->timer, on_closed);
    uv_close((uv_handle_t *)&replayer->idle, on_closed);
}

/* So that a bad file is refused now, not after minutes of playing. A pipe can be read only once. */
static bool check_ahead(const char *path, Problem *problem) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || strncmp(path, "/dev/", 5) == 0)
        return true;
    RecordingHeader header;
    RecordingReader *reader = recording_open(path, &header, problem);
    if (!reader)
        return false;
    Reading reading = {};
    RecordingStatus status = RECORDING_READING;
    for (int count = 0; count < READINGS_CHECKED_FIRST && status == RECORDING_READING; count++)
        status = recording_read(reader, &reading, problem);
    reading_finish(&reading);
    recording_close(reader);
    return status != RECORDING_BAD;
}

Feed *replayer_start(uv_loop_t *loop, const char *path, double speed, Problem *problem) {
    static const FeedKind kind = {.wake = wake, .check_clock = wake, .stop = stop};
    if (isfinite(speed) && !check_ahead(path, problem))
        return nullptr;
    RecordingHeader header;
    RecordingReader *reader = recording_open(path, &header, problem);
    if (!reader)
        return nullptr;

    Replayer *replayer = alloc_zeroed(1, sizeof *replayer);
    Feed *feed = &replayer->feed;
    feed->kind = &kind;
    feed->source_name = "replay";
    feed->is_replay = true;
    feed->simulated = header.simulated;
    feed->all_processes = header.all_processes;
    feed->interval_ns = header.interval_ns;
    feed->reading.machine = header.machine;

    replayer->reader = reader;
    replayer->followers = followers_create();
    replayer->speed = speed;
    replayer->timer.data = replayer->idle.data = replayer;
    replayer->handles_open = 2;
    uv_timer_init(loop, &replayer->timer);
    uv_idle_init(loop, &replayer->idle);
    wake(feed);
    return feed;
}
