#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/core/value.h"
#include "client/jobs/budgets.h"
#include "client/jobs/view.h"
#include "client/show/output.h"

static const Flag flag_no_children = {.name = "no-children", .help = "Leave their descendants out"};

static bool set_text(json_t *params, const char *key, const char *text, Session *session) {
    Problem problem;
    json_t *value = value_parse(&(Value){.kind = VALUE_TEXT}, text, &problem);
    return json_object_set_new(params, key, value) == 0 ||
           failure_set(&session->failure, EXIT_USAGE, "%s: %s", key, problem.text);
}

/* Calls about the job `name` or, if that is nullptr, GPUPROC_JOB's. Takes `params`. */
static json_t *call_about(Session *session, const char *method, const char *name, json_t *params) {
    name = name ? name : getenv("GPUPROC_JOB");
    if (!name)
        failure_set(&session->failure, EXIT_USAGE,
                    "name the job: GPUPROC_JOB is set only under `gpuprocctl run`");
    else if (set_text(params, "job", name, session))
        return session_call(session, method, params);
    json_decref(params);
    return nullptr;
}

/* Starts and marks stand in scripts, whose output they must not disturb. */
static int end_quietly(const Invocation *invocation, const Session *session, json_t *report) {
    if (!report)
        return session_fail(session);
    if (invocation_has(invocation, &flag_json))
        output_json(stdout, report);
    json_decref(report);
    return EXIT_DONE;
}

static int run_start(const Invocation *invocation, Session *session) {
    if (!flags_filter_processes(invocation))
        return fail(EXIT_USAGE, "job start needs --pid or --name");
    if (invocation_has(invocation, &flag_replay))
        return fail(EXIT_USAGE,
                    "a job would end with this command, so job start takes no --replay");
    json_t *params = session_params(session);
    if (invocation_has(invocation, &flag_no_children))
        json_object_set_new(params, "children", json_false());
    return end_quietly(invocation, session,
                       call_about(session, "job.start", invocation->arguments[0], params));
}

static int run_mark(const Invocation *invocation, Session *session) {
    bool named = invocation->argument_count == 2;
    json_t *params = json_object();
    if (!set_text(params, "label", invocation->arguments[named], session)) {
        json_decref(params);
        return session_fail(session);
    }
    const char *name = named ? invocation->arguments[0] : nullptr;
    return end_quietly(invocation, session, call_about(session, "job.mark", name, params));
}

static int show_report(const Invocation *invocation, json_t *report, const Conditions *budgets) {
    bool met = budgets_judge(budgets, report, nullptr);
    if (invocation_has(invocation, &flag_json)) {
        output_json(stdout, report);
        budgets_say_failures(report);
    } else {
        Terminal terminal = terminal_of(stdout);
        view_print_report(&terminal, report);
    }
    return met ? EXIT_DONE : EXIT_EXCEEDED;
}

static int report_by(const char *method, const Invocation *invocation, Session *session) {
    Conditions budgets = {};
    Problem problem;
    int status;
    if (budgets_parse(&budgets, invocation, &problem)) {
        json_t *report = call_about(session, method, invocation->arguments[0], json_object());
        status = report ? show_report(invocation, report, &budgets) : session_fail(session);
        json_decref(report);
    } else {
        status = fail(EXIT_USAGE, "%s", problem.text);
    }
    ARRAY_FREE(&budgets);
    return status;
}

static int run_get(const Invocation *invocation, Session *session) {
    return report_by("job.get", invocation, session);
}

static int run_stop(const Invocation *invocation, Session *session) {
    return report_by("job.stop", invocation, session);
}

static int run_list(const Invocation *invocation, Session *session) {
    json_t *list = session_ask(session, "job.list");
    if (list && !invocation_has(invocation, &flag_json)) {
        Terminal terminal = terminal_of(stdout);
        view_print_list(&terminal, list);
    }
    return end_quietly(invocation, session, list);
}

static const Command start_command = {
    .name = "start",
    .group = GROUP_JOBS,
    .summary = "Start measuring processes that are running",
    .description = "With --name, later processes of that name join the job too.",
    .arguments = {.kind = VALUE_TEXT, .name = "NAME"},
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = FLAGS(&flag_pid, &flag_name, &flag_no_children, &flag_json),
    .examples = EXAMPLES({"gpuprocctl job start prompt-a --name ollama", "Measure a model server"}),
    .run = run_start,
};

static const Command mark_command = {
    .name = "mark",
    .group = GROUP_JOBS,
    .summary = "End a job's phase and begin the next",
    .description = "Phases with one label add up, with a count. Without a NAME, the job is that of "
                   "$GPUPROC_JOB, which `run` sets.",
    .arguments = {.kind = VALUE_TEXT, .name = "[NAME] LABEL"},
    .min_arguments = 1,
    .max_arguments = 2,
    .flags = FLAGS(&flag_json),
    .examples = EXAMPLES({"gpuprocctl job mark prompt-a decode", "What follows is decoding"}),
    .run = run_mark,
};

static const Command get_command = {
    .name = "get",
    .group = GROUP_JOBS,
    .summary = "Report on a job up to now",
    .arguments = {.kind = VALUE_TEXT, .name = "[NAME]"},
    .max_arguments = 1,
    .flags = FLAGS(&flag_budget, &flag_json),
    .examples = EXAMPLES({"gpuprocctl job get prompt-a --json", "Its account so far"}),
    .run = run_get,
};

static const Command stop_command = {
    .name = "stop",
    .group = GROUP_JOBS,
    .summary = "Stop measuring, and report",
    .arguments = {.kind = VALUE_TEXT, .name = "[NAME]"},
    .max_arguments = 1,
    .flags = FLAGS(&flag_budget, &flag_json),
    .examples = EXAMPLES({"gpuprocctl job stop prompt-a", "What the prompt cost"}),
    .run = run_stop,
};

static const Command list_command = {
    .name = "list",
    .group = GROUP_JOBS,
    .summary = "List the running jobs, and those that stopped last",
    .flags = FLAGS(&flag_json),
    .examples = EXAMPLES({"gpuprocctl job list", "One line for each"}),
    .run = run_list,
};

const Command command_job = {
    .name = "job",
    .group = GROUP_JOBS,
    .summary = "Measure running processes from one moment to another",
    .description = "A job starts, marks and stops on a fresh reading, and never touches its "
                   "processes. It lives in the daemon, so one must be running.",
    .examples = EXAMPLES({"gpuprocctl job start prompt-a --name ollama", "Before the request"},
                         {"gpuprocctl job stop prompt-a", "After it"}),
    .subcommands =
        SUBCOMMANDS(&start_command, &mark_command, &get_command, &stop_command, &list_command),
};
