#include "client/core/session.h"
#include "client/web/exposition.h"

static json_t *ask(void *session, const char *method, json_t *params) {
    return session_call(session, method, params);
}

static int run(const Invocation *, Session *session) {
    if (!session_open(session))
        return session_fail(session);
    /* Counters that began afresh at every run would pass for a machine at rest. */
    bool with_counters = session->is_replay || !session->private_daemon.started;
    if (!with_counters)
        say("counters are left out: they need a daemon that keeps running");
    return exposition_print(stdout, ask, session, with_counters) ? EXIT_DONE
                                                                 : session_fail(session);
}

const Command command_metrics = {
    .name = "metrics",
    .group = GROUP_SHARING,
    .summary = "Print metrics in the Prometheus text format",
    .description =
        "Time and energy are counters from the daemon's start, so nothing between two "
        "scrapes is lost. Unknown values are left out. `serve` gives the same over HTTP.",
    .examples = EXAMPLES({"gpuprocctl metrics | grep joules", "Energy since the daemon started"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};
