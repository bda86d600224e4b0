#include <string.h>

#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/show/csv.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/notes.h"
#include "client/show/output.h"
#include "client/show/table.h"

static const Flag flag_types = {
    .name = "types",
    .value = {.kind = VALUE_LIST,
              .name = "TYPE,...",
              .choices = CHOICES("process_start", "process_exit", "throttle_start", "throttle_end",
                                 "gpu_recovery", "sleep", "source_failed", "source_recovered",
                                 "on_battery", "on_mains")},
    .help = "Only events of these types, such as sleep or process_exit",
    .is_param = true,
};

static Formatted describe(const json_t *event) {
    if (json_object_get(event, "pid"))
        return format_text("%s (pid %s)", format_process_name(event).text,
                           format_id(event, "pid").text);
    if (json_object_get(event, "duration_s"))
        return format_text("for %s", format_field(UNIT_SECONDS, event, "duration_s").text);
    if (!isnan(field_number(event, "battery_percent")))
        return format_text("battery at %.3g%%", field_number(event, "battery_percent"));
    const char *reason = field_text(event, "reason");
    return format_text("%s%s%s", field_text_or(event, "source", ""), reason ? ": " : "",
                       reason ? reason : "");
}

static Style style_of(const char *type) {
    static const char *const troubles[] = {"throttle_start", "gpu_recovery", "source_failed"};
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        if (strcmp(type, troubles[i]) == 0)
            return STYLE_WARNING;
    return STYLE_PLAIN;
}

static void print_events(const json_t *result) {
    Terminal terminal = terminal_of(stdout);
    const json_t *events = json_object_get(result, "events");
    notes_print_simulated(&terminal, result);
    if (json_array_size(events) == 0) {
        puts("No events are held for that range.");
        return;
    }
    Table table = {};
    table_add_column(&table, (TableColumn){.title = "Time", .left = true});
    table_add_column(&table, (TableColumn){.title = "Event", .left = true});
    table_add_column(
        &table, (TableColumn){"Details", .left = true, .least_width = 8, .hide_unknown = true});
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *type = field_text_or(event, "type", "-");
        table_add(&table, format_time("%b %d %T", field_number(event, "time")).text);
        table_add_styled(&table, style_of(type), type);
        table_add(&table, describe(event).text);
    }
    table_print(&table, &terminal);
}

static int run(const Invocation *invocation, Session *session) {
    json_t *result = session_ask(session, "events");
    if (!result)
        return session_fail(session);
    bool as_json = invocation_has(invocation, &flag_json);
    if (as_json) {
        output_json(stdout, result);
    } else if (invocation_has(invocation, &flag_csv)) {
        notes_say_simulated(result);
        csv_print(stdout,
                  CHOICES("time", "type", "pid", "name", "script", "app", "duration_s", "source",
                          "reason", "battery_percent"),
                  json_object_get(result, "events"));
    } else {
        print_events(result);
    }
    if (!as_json && field_number(result, "omitted") > 0 && !invocation_has(invocation, &flag_limit))
        say("%.0f earlier events were left out; --limit 0 gives all",
            field_number(result, "omitted"));
    json_decref(result);
    return EXIT_DONE;
}

const Command command_events = {
    .name = "events",
    .group = GROUP_PAST,
    .summary = "List starts, exits, throttling, sleep and GPU resets",
    .description = "Oldest first. Changes between battery and mains, and sources that failed or "
                   "recovered, are listed too. --limit keeps the newest.",
    .flags = FLAGS(&flag_since, &flag_until, &flag_types, &flag_limit, &flag_json, &flag_csv),
    .examples = EXAMPLES(
        {"gpuprocctl events --since 1d", "What happened since yesterday"},
        {"gpuprocctl events --types throttle_start,throttle_end", "When the GPU was held back"}),
    .run = run,
};
