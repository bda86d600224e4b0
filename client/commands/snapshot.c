#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/show/output.h"

static int run(const Invocation *invocation, Session *session) {
    (void)invocation;
    json_t *snapshot = session_ask(session, "snapshot");
    if (!snapshot)
        return session_fail(session);
    output_json(stdout, snapshot);
    json_decref(snapshot);
    return EXIT_DONE;
}

const Command command_snapshot = {
    .name = "snapshot",
    .group = GROUP_PRESENT,
    .summary = "Show the machine and its busy processes, once",
    .flags = FLAGS(&flag_pid, &flag_name, &flag_by, &flag_sort, &flag_limit, &flag_all,
                   &flag_detail, &flag_json),
    .examples = EXAMPLES({"gpuprocctl snapshot", "What uses the GPU now"}),
    .about_present = true,
    .private_interval = "500ms",
    .run = run,
};
