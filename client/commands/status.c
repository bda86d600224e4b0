#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/report/daemon.h"
#include "client/show/facts.h"
#include "client/show/field.h"
#include "client/show/notes.h"
#include "client/show/output.h"

static void print_cost(const Terminal *terminal, const json_t *daemon) {
    Facts cost = {terminal, .label = "Cost"};
    double cpu_percent = field_number(daemon, "cpu_percent");
    if (!isnan(cpu_percent))
        facts_add(&cost, "%.2f%% of one core", cpu_percent);
    facts_add_known(&cost, "", format_field(UNIT_BYTES, daemon, "resident_bytes"), " resident");
    facts_add_known(&cost, "connections ", format_id(daemon, "connections"), "");
    facts_end(&cost);
}

static void print_history(const Terminal *terminal, const json_t *status) {
    const json_t *history = json_object_get(status, "history");
    const json_t *tiers = json_object_get(history, "tiers");
    double now_s = field_number(status, "time");
    Facts facts = {terminal, .label = "History"};
    facts_add_known(&facts, "", format_field(UNIT_BYTES, history, "bytes"), " in memory");
    facts_end(&facts);
    for (size_t i = 0; i < json_array_size(tiers); i++) {
        const json_t *tier = json_array_get(tiers, i);
        double since_s = field_number(tier, "since");
        if (!isnan(since_s))
            facts_print(terminal, "", "steps of %s since %s (%s back)",
                        format_field(UNIT_SECONDS, tier, "resolution_s").text,
                        format_moment(since_s, now_s).text, format_duration(now_s - since_s).text);
    }
}

static void print_status(const Session *session, const json_t *status) {
    Terminal terminal = terminal_of(stdout);
    const json_t *daemon = json_object_get(status, "daemon");
    notes_print_simulated(&terminal, status);
    daemon_print_identity(&terminal, status, session->socket_path.path);

    Facts sampling = {&terminal, .label = "Sampling"};
    facts_add_known(&sampling, "every ", format_field(UNIT_SECONDS, status, "interval_s"), "");
    facts_add_known(&sampling, "scope ", format_id(status, "scope"), "");
    facts_add_known(&sampling, "samples ", format_id(status, "seq"), "");
    facts_add_known(&sampling, "missed ", format_id(daemon, "missed_ticks"), "");
    facts_add_known(&sampling, "at most ", format_field(UNIT_SECONDS, daemon, "lateness_max_s"),
                    " late");
    facts_end(&sampling);
    print_cost(&terminal, daemon);
    print_history(&terminal, status);

    const json_t *sources = json_object_get(status, "sources");
    size_t working = 0;
    for (size_t i = 0; i < json_array_size(sources); i++)
        working += field_is_true(json_array_get(sources, i), "ok");
    facts_print(&terminal, "Sources", "%zu of %zu working%s", working, json_array_size(sources),
                working < json_array_size(sources) ? "; `gpuprocctl doctor` tells why" : "");
    const json_t *replay = json_object_get(status, "replay");
    if (json_is_object(replay))
        facts_print(&terminal, "Replay", "%s",
                    field_is_true(replay, "done") ? "played to its end" : "playing");
}

static int run(const Invocation *invocation, Session *session) {
    json_t *status = session_call(session, "status", nullptr);
    if (!status)
        return session_fail(session);
    if (invocation_has(invocation, &flag_json))
        output_json(stdout, status);
    else
        print_status(session, status);
    json_decref(status);
    return EXIT_DONE;
}

const Command command_status = {
    .name = "status",
    .group = GROUP_UPKEEP,
    .summary = "Show the daemon, its cost and how far back its history goes",
    .description = "The exit status is 3 if no daemon is running.",
    .flags = FLAGS(&flag_json),
    .examples = EXAMPLES({"gpuprocctl status", "Is it running, and what does it cost?"}),
    .run = run,
};
