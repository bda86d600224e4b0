#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/core/value.h"
#include "client/show/csv.h"
#include "client/show/facts.h"
#include "client/show/field.h"
#include "client/show/output.h"
#include "client/show/rows.h"

static void print_process(const json_t *process) {
    Terminal terminal = terminal_of(stdout);
    notes_print_simulated(&terminal, process);
    terminal_line(&terminal, STYLE_BOLD, "%s", format_process_name(process).text);
    putchar('\n');
    Facts facts = {&terminal, .label = "Process"};
    facts_add_known(&facts, "pid ", format_id(process, "pid"), "");
    facts_add_known(&facts, "parent ", format_id(process, "ppid"), "");
    facts_add_known(&facts, "app ", format_id(process, "app"), "");
    facts_add_known(&facts, "started ",
                    format_time("%a %b %d %T", field_number(process, "start_time")), "");
    facts_end(&facts);
    putchar('\n');
    Unknowns unknowns = {};
    rows_print_metrics(&terminal, &lifetime_metrics, process, process, &unknowns);
    if (unknowns.count > 0)
        putchar('\n');
    unknowns_print(&unknowns, &terminal);
}

static void print_csv(json_t *process) {
    Keys keys = {};
    keys_add(&keys, CHOICES("pid", "ppid", "name", "script", "app", "start_time"));
    keys_add_metrics(&keys, &lifetime_metrics, true);
    json_t *rows = json_pack("[O]", process);
    notes_say_simulated(process);
    csv_print(stdout, keys.items, rows);
    json_decref(rows);
    ARRAY_FREE(&keys);
}

static int run(const Invocation *invocation, Session *session) {
    Problem problem;
    json_t *pid = value_parse(&(Value){.kind = VALUE_COUNT}, invocation->arguments[0], &problem);
    if (!pid)
        return fail(EXIT_USAGE, "\"%s\" is not a pid; `gpuprocctl snapshot --name TEXT` finds one",
                    invocation->arguments[0]);
    json_t *process = session_call(session, "process", json_pack("{s:o}", "pid", pid));
    if (!process)
        return session_fail(session);
    if (invocation_has(invocation, &flag_json))
        output_json(stdout, process);
    else if (invocation_has(invocation, &flag_csv))
        print_csv(process);
    else
        print_process(process);
    json_decref(process);
    return EXIT_DONE;
}

const Command command_process = {
    .name = "process",
    .group = GROUP_PRESENT,
    .summary = "Show all that one process has used since it started",
    .description = "The counters are read afresh, whether or not the daemon tracks the process.",
    .arguments = {.kind = VALUE_PIDS, .name = "PID"},
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = FLAGS(&flag_json, &flag_csv),
    .examples = EXAMPLES({"gpuprocctl process $$", "This shell's counters"},
                         {"gpuprocctl process 4245 --json | jq .gpu_ns", "One counter"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};
