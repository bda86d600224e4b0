#include "client/report/daemon.h"

#include <string.h>

#include "client/show/facts.h"
#include "client/show/field.h"
#include "client/show/notes.h"
#include "common/text.h"

#define SEND_REPORT "`gpuprocctl doctor --report FILE` saves what a maintainer needs"

void daemon_print_identity(const Terminal *terminal, const json_t *status,
                           const char *socket_path) {
    const json_t *daemon = json_object_get(status, "daemon");
    const char *version = field_text_or(status, "version", "-");
    Facts facts = {terminal, .label = "Daemon"};
    facts_add(&facts, "gpuprocd %s", version);
    facts_add_known(&facts, "source ", format_id(status, "source"), "");
    facts_add_known(&facts, "pid ", format_id(daemon, "pid"), "");
    facts_add_known(&facts, "up ", format_field(UNIT_SECONDS, daemon, "uptime_s"), "");
    facts_end(&facts);
    if (strcmp(version, GPUPROC_VERSION) != 0)
        facts_print(terminal, "",
                    "gpuprocctl is %s; `gpuprocctl service restart` starts its daemon",
                    GPUPROC_VERSION);
    if (socket_path)
        facts_print(terminal, "Socket", "%s", socket_path);

    const json_t *machine = json_object_get(status, "machine");
    const json_t *clocks = json_object_get(machine, "gpu_freq_mhz");
    double top_mhz = NAN;
    for (size_t i = 0; i < json_array_size(clocks); i++)
        if (!(top_mhz >= number_of(json_array_get(clocks, i))))
            top_mhz = number_of(json_array_get(clocks, i));
    facts.label = "Machine";
    facts_add_known(&facts, "", format_id(machine, "model"), "");
    facts_add_known(&facts, "", format_id(machine, "gpu_cores"), " GPU cores");
    facts_add_known(&facts, "up to ", format_value(UNIT_MHZ, top_mhz), "");
    facts_add_known(&facts, "", format_field(UNIT_BYTES, machine, "memory_bytes"), "");
    facts_add_known(&facts, "GPU limit ",
                    format_field(UNIT_BYTES, machine, "gpu_memory_limit_bytes"), "");
    facts_end(&facts);
}

/* Advice that holds for every source that this machine lacks, or nullptr. */
static const char *machine_advice(const json_t *status) {
    const char *source = field_text_or(status, "source", "");
    const char *model = field_text_or(json_object_get(status, "machine"), "model", "");
    if (strcmp(source, "replay") == 0)
        return "Nothing to do: a replay has only what was recorded.";
    if (strcmp(source, "linux") == 0)
        return "Nothing to do: on Linux only processes, CPU use and memory are read.";
    if (text_contains(model, "virtual"))
        return "Nothing to do: a virtual Mac does not show the real GPU, its power or its sensors.";
    if (text_contains(model, "intel"))
        return "Nothing to do: most of these exist only on Apple Silicon.";
    return nullptr;
}

static const char *source_advice(const char *names) {
    static const struct {
        const char *part_of_name, *advice;
    } known[] = {
        {"clients", "No process's GPU use is known without this. If the daemon runs in a sandbox, "
                    "run it outside; otherwise " SEND_REPORT "."},
        {"processes", "No process's CPU use or memory is known without this. If the daemon runs in "
                      "a sandbox, run it outside."},
        {"apps", "Energy is then shared out among tracked processes alone. A newer macOS may have "
                 "these counters."},
        {"gpu_temp_c", "The GPU's sensors may be off while it is idle, so try again under load; "
                       "otherwise " SEND_REPORT "."},
        {"battery", "Nothing to do if this Mac has no battery."},
        {"fan_rpm", "Nothing to do if this Mac has no fan."},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strstr(names, known[i].part_of_name))
            return known[i].advice;
    return "If this lasts, this chip or macOS is new to gpuproc: " SEND_REPORT ".";
}

void daemon_print_sources(const Terminal *terminal, const json_t *status) {
    const json_t *sources = json_object_get(status, "sources");
    Unknowns working = {};
    Unknowns failing = {};
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        bool ok = field_is_true(source, "ok");
        unknowns_add(ok ? &working : &failing, field_text_or(source, "name", "-"),
                     ok ? "" : field_text_or(source, "reason", "it has not been read yet"));
    }
    terminal_line(terminal, STYLE_GOOD, "Working");
    fputs("  ", terminal->out);
    terminal_wrap(terminal, STYLE_PLAIN, 2, working.count ? working.items[0].labels.items : "none");

    const char *advice = machine_advice(status);
    if (failing.count > 0) {
        fputc('\n', terminal->out);
        terminal_line(terminal, STYLE_WARNING, "Not working");
    }
    for (size_t i = 0; i < failing.count; i++) {
        const char *names = failing.items[i].labels.items;
        fputs("  ", terminal->out);
        terminal_wrap(terminal, STYLE_BOLD, 2, names);
        fputs("    Why: ", terminal->out);
        terminal_wrap(terminal, STYLE_PLAIN, 9, failing.items[i].reason);
        if (!advice) {
            fputs("    ", terminal->out);
            terminal_wrap(terminal, STYLE_PLAIN, 4, source_advice(names));
        }
    }
    if (advice && failing.count > 0) {
        fputs("  ", terminal->out);
        terminal_wrap(terminal, STYLE_PLAIN, 2, advice);
    }
    unknowns_free(&working);
    unknowns_free(&failing);
}
