#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/report/report.h"
#include "client/show/field.h"
#include "client/show/notes.h"
#include "client/show/output.h"

static int run(const Invocation *invocation, Session *session) {
    json_t *summary = session_ask(session, "summary");
    if (!summary)
        return session_fail(session);
    if (invocation_has(invocation, &flag_json)) {
        output_json(stdout, summary);
    } else if (invocation_has(invocation, &flag_csv)) {
        notes_say_simulated(summary);
        report_print_csv(stdout, summary);
        if (field_number(summary, "omitted") > 0 && !invocation_has(invocation, &flag_limit))
            say("%.0f more rows were left out; --limit 0 gives all",
                field_number(summary, "omitted"));
    } else {
        Terminal terminal = terminal_of(stdout);
        ReportOptions options = {
            .sort = invocation_text(invocation, &flag_sort_range),
            .filtered = flags_filter_processes(invocation) || invocation_has(invocation, &flag_job),
        };
        report_print(&terminal, summary, options);
    }
    json_decref(summary);
    return EXIT_DONE;
}

const Command command_summary = {
    .name = "summary",
    .group = GROUP_PAST,
    .summary = "Report who used the GPU, the CPU and the battery",
    .description =
        "The report gives the charge lost, the machine's energy, and the first 20 rows, "
        "those that have exited included. SHARE is of the column before it, which --sort "
        "chooses. A process's GPU energy is an estimate: a share of the measured whole.",
    .flags = FLAGS(&flag_since, &flag_until, &flag_pid, &flag_name, &flag_job, &flag_by,
                   &flag_sort_range, &flag_limit, &flag_all, &flag_json, &flag_csv),
    .examples = EXAMPLES(
        {"gpuprocctl summary --since 1h --by app", "What used the GPU in the last hour"},
        {"gpuprocctl summary --since unplugged --by app --sort energy_j", "Where the battery went"},
        {"gpuprocctl summary --since 02:00 --until 03:30 --name python", "Last night's run"}),
    .run = run,
};
