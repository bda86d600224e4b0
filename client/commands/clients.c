#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/show/csv.h"
#include "client/show/format.h"
#include "client/show/notes.h"
#include "client/show/output.h"
#include "client/show/table.h"

static void print_clients(const json_t *result) {
    Terminal terminal = terminal_of(stdout);
    const json_t *clients = json_object_get(result, "clients");
    notes_print_simulated(&terminal, result);
    if (json_array_size(clients) == 0) {
        puts("The GPU has no clients.");
        return;
    }
    Table table = {};
    table_add_column(&table, (TableColumn){.title = "Client", .spare = 2});
    table_add_column(&table, (TableColumn){.title = "PID"});
    table_add_column(&table, (TableColumn){.title = "Name", .left = true, .least_width = 8});
    table_add_column(&table, (TableColumn){"API", .left = true, .spare = 1, .hide_unknown = true});
    table_add_column(&table, (TableColumn){.title = "GPU time"});
    table_add_column(&table, (TableColumn){.title = "Each queue", .left = true, .least_width = 10});
    for (size_t i = 0; i < json_array_size(clients); i++) {
        const json_t *client = json_array_get(clients, i);
        const json_t *queues_ns = json_object_get(client, "queues_ns");
        table_add(&table, format_id(client, "id").text);
        table_add(&table, format_id(client, "pid").text);
        table_add(&table, format_process_name(client).text);
        table_add(&table, format_id(client, "api").text);
        table_add(&table, format_field(UNIT_NANOSECONDS, client, "gpu_ns").text);
        Buffer queues = {};
        for (size_t j = 0; j < json_array_size(queues_ns); j++) {
            double queue_ns = json_number_value(json_array_get(queues_ns, j));
            buffer_append_text(&queues, j ? ", " : "");
            buffer_append_text(&queues, format_value(UNIT_NANOSECONDS, queue_ns).text);
        }
        buffer_append(&queues, "", 1);
        table_add(&table, json_is_array(queues_ns) ? queues.items : nullptr);
        ARRAY_FREE(&queues);
    }
    table_print(&table, &terminal);
}

static int run(const Invocation *invocation, Session *session) {
    json_t *result = session_call(session, "clients", nullptr);
    if (!result)
        return session_fail(session);
    if (invocation_has(invocation, &flag_json)) {
        output_json(stdout, result);
    } else if (invocation_has(invocation, &flag_csv)) {
        notes_say_simulated(result);
        csv_print(stdout, CHOICES("id", "pid", "name", "api", "gpu_ns", "queues_ns"),
                  json_object_get(result, "clients"));
    } else {
        print_clients(result);
    }
    json_decref(result);
    return EXIT_DONE;
}

const Command command_clients = {
    .name = "clients",
    .group = GROUP_PRESENT,
    .summary = "List the raw connections to the GPU driver",
    .description = "A process may have several clients, and a client several command queues. The "
                   "times are the driver's own counters, from which all GPU use is worked out.",
    .flags = FLAGS(&flag_json, &flag_csv),
    .examples = EXAMPLES({"gpuprocctl clients", "Who has the GPU open, busy or not"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};
