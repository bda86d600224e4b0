#include "client/service/report.h"

#include <stdarg.h>
#include <string.h>

#include "client/show/format.h"
#include "client/show/terminal.h"
#include "client/web/address.h"
#include "common/buffer.h"

void report_line(const char *format, ...) {
    char line[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    Terminal terminal = terminal_of(stdout);
    terminal_print(&terminal, STYLE_PLAIN, line);
    putchar('\n');
}

static void append_quoted(Buffer *line, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-./:";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    buffer_append_text(line, quote);
    for (; *word; word++)
        buffer_append_text(line, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    buffer_append_text(line, quote);
}

Path report_command_line(const char *const *words) {
    Buffer line = {};
    for (; *words; words++) {
        append_quoted(&line, *words);
        buffer_append_text(&line, words[1] ? " " : "");
    }
    Path text = path_format("%.*s", (int)line.count, line.items);
    ARRAY_FREE(&line);
    return text;
}

static void report_daemon(const json_t *status) {
    const char *version = "?", *scope = "?";
    double interval_s = 0, uptime_s = 0;
    json_unpack((json_t *)status, "{s?s,s?s,s?F,s?{s?F}}", "version", &version, "scope", &scope,
                "interval_s", &interval_s, "daemon", "uptime_s", &uptime_s);
    report_line("gpuprocd %s is running: pid %lld, up %s, interval %s, scope %s.", version,
                (long long)agent_daemon_pid(status), format_duration(uptime_s).text,
                format_duration(interval_s).text, scope);
    if (agent_daemon_is_outdated(status))
        report_line(
            "That is not this program's version: `gpuprocctl service restart` changes over.");
}

static bool report_state(const Agent *agent, const Standing *standing,
                         const SocketPath *socket_path) {
    const char *title = agent_title(agent);
    if (!standing->is_loaded) {
        report_line("%s is installed but not loaded: see Login Items in System Settings, or run "
                    "`gpuprocctl service restart`.",
                    title);
        return false;
    }
    if (standing->failure[0]) {
        report_line("%s is not running (%s).", title, standing->failure);
        return false;
    }
    if (agent->role == ROLE_SERVE) {
        report_line("%s is running.", title);
        return true;
    }
    json_t *status = agent_ask_daemon(socket_path);
    if (!status) {
        report_line("%s is loaded but does not answer.", title);
        return false;
    }
    report_daemon(status);
    json_decref(status);
    return true;
}

/* Under launchd, `serve` has nowhere to tell these itself. */
static void report_access(const Agent *serve) {
    Path value;
    report_line("  Listens %s", agent_argument(serve, "--listen", &value) ? value.text
                                                                          : "http://" LOOPBACK_HOST
                                                                            ":" DEFAULT_PORT "/");
    if (agent_argument(serve, "--socket", &value))
        report_line("  Token   %s.token", value.text);
}

bool report_agent(const Agent *agent, const SocketPath *socket_path) {
    Standing standing = agent_standing(agent);
    bool runs = report_state(agent, &standing, socket_path);
    report_line("  Starts  %s, as %s", agent->at_boot ? "at boot" : "at login",
                standing.is_loaded ? standing.target : agent->label);
    report_line("  Plist   %s", agent->plist_path.text);
    if (agent->role == ROLE_DAEMON) {
        report_line("  Socket  %s", socket_path->path);
        report_line("  Log     %s", owner_log_path(agent->owner).text);
    } else {
        report_access(agent);
    }
    return runs;
}
