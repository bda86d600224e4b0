#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/jobs/budgets.h"
#include "client/jobs/relay.h"
#include "client/jobs/report_file.h"
#include "client/jobs/view.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/output.h"

/* The wait between saves doubles from the one to the other. */
constexpr int FIRST_SAVE_MS = 1000;
constexpr int SAVE_PERIOD_MS = 60000;
constexpr int STOP_TIMEOUT_MS = 10000;
constexpr int EXIT_SIGNALLED = 128;

static const Flag flag_output = {
    .name = "output",
    .letter = 'o',
    .value = {.kind = VALUE_FILE, .name = "FILE"},
    .help = "Put the report there, not on stderr, and bring it up to date every minute",
};
static const Flag flag_job_name = {
    .name = "job",
    .value = {.kind = VALUE_TEXT, .name = "NAME"},
    .help = "The job's name (default: run-PID)",
};

typedef struct {
    const Invocation *invocation;
    Session *session;
    Conditions budgets;
    ReportFile file;
    bool said_unsaved;
    Child child;
    json_t *params;  /* that name the job */
    json_t *report;  /* the newest */
    int replies_due; /* No call may block while the command runs. */
    Problem lost;    /* empty, or why no newer report will come */
    int signal;      /* that ended the command, or 0 */
} Run;

static void print_report(FILE *out, const void *context) {
    const Run *run = context;
    if (invocation_has(run->invocation, &flag_json)) {
        output_json(out, run->report);
    } else {
        Terminal terminal = terminal_of(out);
        view_print_report(&terminal, run->report);
    }
}

/* `status` is below 0 while the command runs. */
static void describe_run(const Run *run, int status) {
    json_object_set_new(run->report, "run",
                        json_pack("{s:o?,s:o?,s:s?}", "status",
                                  status < 0 ? nullptr : json_integer(status), "signal",
                                  run->signal ? json_integer(run->signal) : nullptr, "error",
                                  run->lost.text[0] ? run->lost.text : nullptr));
}

static void save_progress(Run *run) {
    Problem problem;
    describe_run(run, -1);
    if (!run->file.path || report_file_write(&run->file, print_report, run, &problem))
        return;
    if (!run->said_unsaved)
        say("%s", problem.text);
    run->said_unsaved = true;
}

static void ask(Run *run, const char *method) {
    channel_send(&run->session->channel, method, run->params);
    run->replies_due++;
}

/* False if none came in time. */
static bool take_reply(Run *run, int64_t deadline_ms) {
    json_t *report;
    Failure failure;
    ReceiveStatus status = channel_receive(&run->session->channel, deadline_ms, &report, &failure);
    if (status == RECEIVE_TIMEOUT)
        return false;
    run->replies_due--;
    if (json_is_object(report)) {
        json_decref(run->report);
        run->report = report;
        return true;
    }
    json_decref(report);
    problem_set(&run->lost, "%s",
                status == RECEIVE_ERROR ? failure.problem.text : "the daemon went away");
    run->replies_due = 0;
    return true;
}

static void attend_command(Run *run, Relay *relay) {
    int64_t period_ms = FIRST_SAVE_MS;
    int64_t save_at_ms = waiting_now_ms() + period_ms;
    while (!relay_attend(relay)) {
        if (run->replies_due > 0 && take_reply(run, 0))
            save_progress(run);
        int64_t now_ms = waiting_now_ms();
        if (now_ms >= save_at_ms) {
            if (run->replies_due == 0 && !run->lost.text[0])
                ask(run, "job.get");
            period_ms = 2 * period_ms < SAVE_PERIOD_MS ? 2 * period_ms : SAVE_PERIOD_MS;
            save_at_ms = now_ms + period_ms;
        }
        struct pollfd news[] = {
            {.fd = relay->wake_fd, .events = POLLIN},
            {.fd = run->replies_due > 0 ? run->session->channel.fd : -1, .events = POLLIN},
        };
        poll(news, COUNT_OF(news), (int)(save_at_ms - now_ms));
    }
}

/* Someone else may have stopped it. The command's row is missing only if it gave way to larger
 * ones, which a process that still runs hardly ever does. */
static bool ends_before_command(const Run *run) {
    const json_t *rows = json_object_get(run->report, "processes");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (field_number(row, "pid") == run->child.pid)
            return isnan(field_number(row, "end_time"));
    }
    return false;
}

/* While the command is a zombie, whose counters are final. */
static void stop_job(Run *run) {
    if (run->lost.text[0])
        return;
    ask(run, "job.stop");
    int64_t deadline_ms = waiting_now_ms() + STOP_TIMEOUT_MS;
    while (run->replies_due > 0)
        if (!take_reply(run, deadline_ms)) {
            problem_set(&run->lost, "the daemon stopped answering");
            return;
        }
    if (!run->lost.text[0] && ends_before_command(run))
        problem_set(&run->lost, "the job was stopped before the command's end was read");
}

static bool start_job(Run *run) {
    const char *given = invocation_text(run->invocation, &flag_job_name);
    Formatted usual = format_text("run-%d", (int)run->child.pid);
    const char *name = given ? given : usual.text;
    run->params = json_pack("{s:s}", "job", name);
    run->report = session_call(run->session, "job.start",
                               json_pack("{s:s,s:i}", "job", name, "pid", (int)run->child.pid));
    Failure *failure = &run->session->failure;
    if (!run->report && failure->status == EXIT_EXCEEDED)
        failure->status = EXIT_NO_DAEMON; /* It must not pass for a budget's. */
    return run->report != nullptr;
}

static int release_command(Run *run) {
    /* The command may change its folder. */
    const char *path = run->session->socket_path.path;
    char absolute[PATH_MAX];
    if (path[0] != '/' && realpath(path, absolute) && strlen(absolute) < SOCKET_PATH_BYTES)
        path = absolute;
    return child_release(&run->child, field_text_or(run->report, "job", ""), path);
}

/* The kernel tells only a parent of a peak that came and went between two readings. */
static void raise_resident_peak(const Run *run) {
    json_t *totals = json_object_get(run->report, "totals");
    long peak_bytes = run->child.peak_resident_bytes;
    if (field_number(totals, "resident_bytes_max") < (double)peak_bytes)
        json_object_set_new(totals, "resident_bytes_max", json_integer(peak_bytes));
}

static int conclude(Run *run, int wait_status) {
    run->signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    int status = run->signal ? EXIT_SIGNALLED + run->signal : WEXITSTATUS(wait_status);
    const char *doubt = run->lost.text[0] ? run->lost.text : nullptr;
    describe_run(run, status);
    raise_resident_peak(run);
    bool met = budgets_judge(&run->budgets, run->report, doubt);

    Problem problem;
    bool saved = run->file.path || run->file.stream;
    if (saved && !report_file_write(&run->file, print_report, run, &problem)) {
        say("%s", problem.text);
        saved = false;
    }
    if (!saved) {
        print_report(stderr, run); /* Nothing goes beside it, so that JSON can be parsed. */
    } else {
        if (doubt)
            say("the report covers only the start of the run: %s", doubt);
        budgets_say_failures(run->report);
    }
    return status == EXIT_DONE && !met ? EXIT_EXCEEDED : status;
}

static int measure(Run *run) {
    if (!start_job(run)) {
        child_reap(&run->child);
        return session_fail(run->session);
    }
    Relay relay;
    Problem problem;
    bool relays = relay_start(&relay, &run->child, &problem);
    int error = relays ? release_command(run) : 0;
    if (relays && !error) {
        save_progress(run); /* An earlier run's report must not pass for this one's. */
        attend_command(run, &relay);
    }
    stop_job(run);
    int wait_status = child_reap(&run->child);
    relay_finish(&relay);
    if (!relays)
        return fail(EXIT_FAILED, "%s", problem.text);
    if (error)
        return fail(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s",
                    run->invocation->arguments[0], strerror(error));
    return conclude(run, wait_status);
}

static int run_command(const Invocation *invocation, Session *session) {
    Run run = {.invocation = invocation, .session = session};
    const char *output = invocation_text(invocation, &flag_output);
    Problem problem;
    int status;
    if (invocation_has(invocation, &flag_replay))
        status = fail(EXIT_USAGE, "a recording cannot measure a command, so run takes no --replay");
    else if (!budgets_parse(&run.budgets, invocation, &problem))
        status = fail(EXIT_USAGE, "%s", problem.text);
    else if ((output && !report_file_open(&run.file, output, &problem)) ||
             !child_hold(&run.child, invocation->arguments, &problem))
        status = fail(EXIT_FAILED, "%s", problem.text);
    else
        status = measure(&run);

    report_file_close(&run.file);
    ARRAY_FREE(&run.budgets);
    json_decref(run.params);
    json_decref(run.report);
    if (run.signal) {
        session_finish(session);
        relay_die(run.signal);
    }
    return status;
}

const Command command_run = {
    .name = "run",
    .group = GROUP_JOBS,
    .summary = "Run a command, and report what it cost",
    .description =
        "The report covers the command and all its descendants. Input, output, signals and the "
        "exit status are the command's own, except that a failed budget turns 0 into 4. The "
        "command can mark its phases with `gpuprocctl job mark LABEL`.\n"
        "A budget is on wall_s, system_energy_j or one of the report's totals, such as gpu_time_s, "
        "energy_j or memory_bytes_max. It fails if the figure is unknown, even in part.",
    .arguments = {.kind = VALUE_PROGRAM, .name = "COMMAND..."},
    .min_arguments = 1,
    .max_arguments = ARGUMENTS_UNLIMITED,
    .flags = FLAGS(&flag_budget, &flag_output, &flag_job_name, &flag_json),
    .examples =
        EXAMPLES({"gpuprocctl run -- python train.py", "Like time, with the GPU and joules"},
                 {"gpuprocctl run --budget 'gpu_energy_j<500' --json --output cost.json -- ./bench",
                  "Fail a CI job whose energy has grown"}),
    .about_present = true,
    .run = run_command,
};
