#include <string.h>

#include "client/core/flags.h"
#include "client/core/new_file.h"
#include "client/core/stream.h"
#include "client/report/daemon.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/notes.h"
#include "client/show/output.h"

/* The per-app counters lag about a second, and some sources give nothing at their first read. */
constexpr int PRIVATE_SAMPLES = 6;

/* An idle desktop keeps the GPU powered for 8-15% of the time, with little work to show for it. */
constexpr double BUSY_PERCENT = 30.0;
constexpr double ENOUGH_ENERGY_J = 10.0;

static const Flag flag_report = {
    .name = "report",
    .value = {.kind = VALUE_FILE, .name = "FILE"},
    .help = "Also save what a maintainer needs to support this Mac",
};

static json_t *make_check(const char *name, const char *verdict, Formatted detail) {
    return json_pack("{s:s,s:s,s:s}", "name", name, "verdict", verdict, "detail", detail.text);
}

/* Work takes no longer than the GPU is powered, and a GPU that stays powered has work. */
static json_t *check_gpu_time(const json_t *summary) {
    static const char name[] = "Clients' GPU time against residency";
    double measured_s = field_number(json_object_get(summary, "measured_s"), "gpu_time_s");
    double clients =
        100 * field_number(json_object_get(summary, "totals"), "gpu_time_s") / measured_s;
    double powered =
        field_number(json_object_get(json_object_get(summary, "system"), "gpu_percent"), "avg");
    if (!(measured_s > 0) || isnan(clients) || isnan(powered))
        return make_check(name, "skipped", format_text("It needs both clients and gpu_states."));
    Formatted figures =
        format_text("Over %s, clients were busy %s of the time and the GPU was powered %s.",
                    format_duration(measured_s).text, format_value(UNIT_PERCENT, clients).text,
                    format_value(UNIT_PERCENT, powered).text);
    if (clients > powered * 1.25 + 10)
        return make_check(name, "disagree", figures);
    if (powered < BUSY_PERCENT)
        return make_check(
            name, "skipped",
            format_text("%s That is too idle to tell: try under load.", figures.text));
    return make_check(name, clients < powered / 4 ? "disagree" : "agree", figures);
}

static json_t *check_app_energy(const json_t *status) {
    static const char name[] = "Apps' GPU energy against the rail";
    const json_t *apps = json_object_get(status, "apps");
    double apps_j = field_number(apps, "gpu_energy_j");
    double rail_j = field_number(apps, "rail_energy_j");
    if (isnan(apps_j) || isnan(rail_j) || apps_j + rail_j == 0)
        return make_check(name, "skipped", format_text("It needs both apps and energy.gpu."));
    Formatted figures =
        format_text("The apps' counters add up to %s, and the rail measured %s.",
                    format_energy(apps_j, rail_j).text, format_energy(rail_j, rail_j).text);
    if (rail_j < ENOUGH_ENERGY_J && apps_j < ENOUGH_ENERGY_J)
        return make_check(
            name, "skipped",
            format_text("%s That is too little to tell: try under load.", figures.text));
    return make_check(name, apps_j > rail_j * 0.6 && apps_j < rail_j * 1.4 ? "agree" : "disagree",
                      figures);
}

static void print_checks(const Terminal *terminal, const json_t *checks) {
    terminal_line(terminal, STYLE_BOLD, "Cross-checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        const char *verdict = field_text_or(check, "verdict", "");
        bool agree = strcmp(verdict, "agree") == 0;
        bool disagree = strcmp(verdict, "disagree") == 0;
        printf("  %s: ", field_text_or(check, "name", ""));
        terminal_print(terminal,
                       agree      ? STYLE_GOOD
                       : disagree ? STYLE_WARNING
                                  : STYLE_DIM,
                       verdict);
        fputs("\n    ", stdout);
        terminal_wrap(terminal, STYLE_PLAIN, 4, field_text_or(check, "detail", ""));
        if (disagree) {
            fputs("    ", stdout);
            terminal_wrap(terminal, STYLE_PLAIN, 4,
                          "If this lasts under a steady load, doubt each process's figures, and "
                          "send a maintainer the file from `gpuprocctl doctor --report FILE`.");
        }
    }
}

/* Returns once the daemon has tried every source. Subscribing has it read the slow ones too. */
static bool await_samples(Session *session) {
    if (!session_open(session))
        return false;
    if (session->is_replay)
        return true;
    Stream stream;
    bool going = stream_open(&stream, session, "subscribe", json_pack("{s:i}", "limit", 1));
    for (int left = session->private_daemon.started ? PRIVATE_SAMPLES : 1; going && left; left--) {
        json_t *snapshot;
        StreamEvent event = stream_next(&stream, waiting_now_ms() + session->timeout_ms, &snapshot);
        json_decref(snapshot);
        if (event != STREAM_RESULT) /* A daemon without samples is just what needs a doctor. */
            break;
    }
    stream_close(&stream);
    return going;
}

static bool examine(const Invocation *invocation, Session *session) {
    json_t *status = await_samples(session) ? session_call(session, "status", nullptr) : nullptr;
    if (!status)
        return false;
    json_t *summary =
        session_call(session, "summary", json_pack("{s:s,s:i}", "since", "1m", "limit", 1));
    json_t *checks = json_pack("[oo]", check_gpu_time(summary), check_app_energy(status));
    json_object_set_new(status, "checks", checks);
    if (invocation_has(invocation, &flag_json)) {
        output_json(stdout, status);
    } else {
        Terminal terminal = terminal_of(stdout);
        notes_print_simulated(&terminal, status);
        daemon_print_identity(&terminal, status,
                              session->private_daemon.started ? nullptr
                                                              : session->socket_path.path);
        putchar('\n');
        daemon_print_sources(&terminal, status);
        putchar('\n');
        print_checks(&terminal, checks);
    }
    json_decref(summary);
    json_decref(status);
    return true;
}

static int save_report(Session *session, const char *path, bool force) {
    json_t *machine = session_call(session, "dump", nullptr);
    if (!machine)
        return fail(session->failure.status, "no report was saved: %s",
                    session->failure.problem.text);
    Buffer text = {};
    buffer_append_json(&text, machine);
    buffer_append_text(&text, "\n");
    json_decref(machine);
    NewFile file;
    Problem problem;
    fflush(stdout);
    bool saved = new_file_open(&file, path, force, &problem) &&
                 new_file_write(&file, text.items, text.count, &problem);
    saved = new_file_close(&file, &problem) && saved;
    ARRAY_FREE(&text);
    if (!saved)
        return fail(EXIT_FAILED, "%s", problem.text);
    say("saved %s, which holds no user name, path, serial number or process name", path);
    return EXIT_DONE;
}

static int run(const Invocation *invocation, Session *session) {
    const char *path = invocation_text(invocation, &flag_report);
    bool force = invocation_has(invocation, &flag_force);
    Problem problem;
    if (path && !new_file_check(path, force, &problem))
        return fail(EXIT_FAILED, "%s", problem.text);
    bool report_is_output = path && strcmp(path, "-") == 0;
    if (!(report_is_output ? await_samples(session) : examine(invocation, session)))
        return session_fail(session);
    return path ? save_report(session, path, force) : EXIT_DONE;
}

const Command command_doctor = {
    .name = "doctor",
    .group = GROUP_UPKEEP,
    .summary = "Check what can be read on this machine, and whether it adds up",
    .description =
        "Lists each source as working or not, with the reason and what to do, and checks "
        "independent counters against each other, which works best while the GPU is busy. A source "
        "that this machine lacks does not fail the command.\n"
        "The report holds the chip's counters and sensors, and no user name, path, serial number "
        "or process name. Nothing is sent anywhere.",
    .flags = FLAGS(&flag_report, &flag_force, &flag_json),
    .examples = EXAMPLES({"gpuprocctl doctor", "Why is that figure missing?"},
                         {"gpuprocctl doctor --report mac.json", "Save a file for a bug report"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};
