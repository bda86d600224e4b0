/* gpuproc-top, which `gpuprocctl top` hands over to so that a poll never loads ncurses. */
#include <signal.h>
#include <string.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/program.h"
#include "client/core/stream.h"
#include "client/show/field.h"
#include "client/top/command.h"
#include "client/top/draw.h"
#include "client/top/fetch.h"
#include "client/top/keys.h"
#include "common/text.h"
#include "common/units.h"

constexpr int ANSWER_TIMEOUT_MS = 3000;
constexpr int SILENCE_MS = 3000; /* beyond two ticks */
constexpr int LEAST_REFRESH_MS = 100;
constexpr int MOST_REFRESH_MS = 3'600'000;
constexpr int MOST_EMPTY_READS = 100;

typedef struct {
    Top top;
    Stream ticks; /* only says when there is a new sample */
    int64_t tick_ms, refreshed_ms;
    bool has_new_sample, has_new_view, needs_drawing;
    bool quits, failed;
} Loop;

static void set_link(Loop *loop, Link link) {
    loop->needs_drawing |= loop->top.link != link;
    loop->top.link = link;
}

/* Our own replay, once it has ended, has no more to say. */
static bool listens(const Loop *loop) {
    return !(loop->top.link == LINK_UP && loop->top.has_ended && loop->top.session->is_replay);
}

static void take_ticks(Loop *loop) {
    Top *top = &loop->top;
    while (!loop->quits && listens(loop)) {
        json_t *result;
        switch (stream_next(&loop->ticks, 0, &result)) {
        case STREAM_RESULT:
            json_decref(result);
            loop->tick_ms = waiting_now_ms();
            loop->has_new_sample = true;
            loop->has_new_view |= top->link != LINK_UP;
            break;
        case STREAM_LOST:
            fetch_forget(top);
            loop->has_new_sample = false;
            set_link(loop, LINK_GONE);
            break;
        case STREAM_RESUMED:
            top->restart_s = (double)time(nullptr);
            set_link(loop, LINK_WAITING);
            break;
        case STREAM_FAILED:
            loop->quits = loop->failed = true;
            return;
        case STREAM_ENDED:
            fetch_expire_status(top);
            loop->has_new_view = true;
            return;
        case STREAM_INTERRUPTED:
        case STREAM_TIMEOUT:
            return;
        }
    }
}

static bool take_keys(Loop *loop) {
    bool had_keys = false;
    for (int press; !loop->quits && (press = screen_read_key(&loop->top.screen)) != PRESS_NONE;) {
        loop->quits = !keys_obey(&loop->top, press);
        had_keys = loop->has_new_view = loop->needs_drawing = true;
        /* A held arrow's presses share one fetch. Any other key may change the rows. */
        if (press != PRESS_LEFT && press != PRESS_RIGHT)
            break;
    }
    return had_keys;
}

static void refresh_view(Loop *loop) {
    Top *top = &loop->top;
    if (loop->has_new_view)
        replace_json(&top->energy, nullptr);
    loop->has_new_sample = loop->has_new_view = false;
    loop->needs_drawing = true;
    loop->refreshed_ms = waiting_now_ms();
    if (fetch_view(top)) {
        top->link = LINK_UP;
        return;
    }
    /* If the daemon has gone, the stream is about to tell. */
    ExitStatus status = top->session->failure.status;
    bool may_pass =
        status == EXIT_EXCEEDED || (status == EXIT_NO_DAEMON && !top->session->is_replay);
    top->link = LINK_SILENT;
    loop->failed = !may_pass && !waiting_interrupted();
    loop->quits |= loop->failed;
}

static bool tick_is_overdue(const Loop *loop) {
    const Top *top = &loop->top;
    bool expected = top->link == LINK_SILENT || (top->link == LINK_UP && !top->has_ended);
    double silent_ms = (double)(waiting_now_ms() - loop->tick_ms);
    return expected && silent_ms > 2000 * top->timeline.held.interval_s + SILENCE_MS;
}

static void update(Loop *loop) {
    Top *top = &loop->top;
    if (!top_fits(top))
        return;
    if (tick_is_overdue(loop)) {
        loop->tick_ms = waiting_now_ms();
        /* A recording may have ended, or be played slowly: only asking tells. */
        bool is_live = top->status && !top_is_replay(top);
        loop->has_new_sample = loop->has_new_view = !is_live;
        fetch_expire_status(top);
        if (is_live)
            set_link(loop, LINK_SILENT);
    }
    /* A tick that comes a little early must not wait for the next. */
    bool is_due = waiting_now_ms() - loop->refreshed_ms >= top->refresh_ms - top->refresh_ms / 20;
    bool can_ask = top->link == LINK_UP || loop->has_new_sample;
    if (can_ask && (loop->has_new_view || (loop->has_new_sample && is_due)))
        refresh_view(loop);
}

/* Not poll, which macOS does not have for terminals. Returns whether the terminal has input. */
static bool wait_for_input(int daemon_fd, int wait_ms) {
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(STDIN_FILENO, &readable);
    if (daemon_fd >= 0)
        FD_SET(daemon_fd, &readable);
    struct timeval timeout = {.tv_usec = wait_ms * 1000};
    int count = (daemon_fd > STDIN_FILENO ? daemon_fd : STDIN_FILENO) + 1;
    return select(count, &readable, nullptr, nullptr, &timeout) > 0 &&
           FD_ISSET(STDIN_FILENO, &readable);
}

static void run_loop(Loop *loop) {
    Top *top = &loop->top;
    /* A terminal that has hung up is always readable, and SIGHUP may be ignored. */
    for (int empty_reads = 0; empty_reads < MOST_EMPTY_READS && !waiting_interrupted();) {
        take_ticks(loop);
        bool had_keys = take_keys(loop);
        if (!loop->quits)
            update(loop);
        if (loop->quits)
            return;
        if (loop->needs_drawing)
            draw_screen(top);
        loop->needs_drawing = false;
        if (had_keys) /* ncurses may hold more. */
            empty_reads = 0;
        else if (wait_for_input(listens(loop) ? stream_fd(&loop->ticks) : -1,
                                top->refresh_ms < STREAM_CHECK_MS ? top->refresh_ms
                                                                  : STREAM_CHECK_MS))
            empty_reads++;
    }
}

static bool read_choices(Top *top, const Invocation *invocation, Problem *problem) {
    const char *by = invocation_text(invocation, &top_flag_by);
    const char *sort = invocation_text(invocation, &top_flag_sort);
    const char *name = invocation_text(invocation, &flag_name);
    uint64_t refresh_ms =
        invocation_duration_ns(invocation, &top_flag_interval, NS_PER_S) / NS_PER_MS;
    top->refresh_ms = (int)min_u64(max_u64(refresh_ms, LEAST_REFRESH_MS), MOST_REFRESH_MS);
    top->opening_span_s = from_nano(invocation_duration_ns(invocation, &top_flag_span, 0));
    top->pids = invocation_value(invocation, &flag_pid);
    top->by_app = by && strcmp(by, "app") == 0;
    text_copy(top->filter, sizeof top->filter, name ? name : "", SIZE_MAX);
    for (ColumnId id = 0; sort && id < COLUMN_COUNT; id++) {
        if (strcmp(column_field(id), sort) != 0)
            continue;
        if (!column_applies(id, top->by_app))
            return problem_set(problem, "--sort %s needs --by %s", sort,
                               top->by_app ? "process" : "app");
        top->sorts[top->by_app] = id;
    }
    return true;
}

static int run(const Invocation *invocation, Session *session) {
    Loop loop = {
        .top = {.session = session, .sorts = {COLUMN_GPU, COLUMN_ENERGY}, .selected = -1},
        .needs_drawing = true,
    };
    Problem problem;
    if (!read_choices(&loop.top, invocation, &problem))
        return fail(EXIT_USAGE, "%s", problem.text);
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return fail(EXIT_USAGE, "top needs a terminal; in a pipe, use `snapshot` or `watch`");

    loop.failed = !stream_open(&loop.ticks, session, "subscribe", json_pack("{s:i}", "limit", 1));
    loop.ticks.quiet = true;
    session->timeout_ms = ANSWER_TIMEOUT_MS;
    waiting_catch_interrupts();
    if (!loop.failed && screen_open(&loop.top.screen, &problem))
        run_loop(&loop);
    else if (!loop.failed)
        loop.failed = !failure_set(&session->failure, EXIT_FAILED, "%s", problem.text);
    screen_close(&loop.top.screen);
    stream_close(&loop.ticks);
    fetch_forget(&loop.top);
    if (loop.failed)
        return session_fail(session);
    int signal_number = waiting_interrupted();
    return signal_number == 0 || signal_number == SIGINT ? EXIT_DONE : 128 + signal_number;
}

int main(int argc, char **argv) {
    return program_main(&command_top, run, argc, argv);
}
