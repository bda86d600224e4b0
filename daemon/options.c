#include "daemon/options.h"

#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/duration.h"
#include "common/text.h"
#include "common/units.h"

constexpr uint64_t SHORTEST_INTERVAL_NS = 10 * NS_PER_MS;
constexpr uint64_t LONGEST_INTERVAL_NS = 3600 * NS_PER_S;

enum { SOCKET, INTERVAL, SCOPE, REPLAY, SPEED, PARENT_FD, VERSION, HELP, OPTION_COUNT };

const OptionHelp option_help[] = {
    [SOCKET] = {"socket", "PATH", "Listen here. Default: GPUPROC_SOCKET, else in your home folder"},
    [INTERVAL] = {"interval", "DURATION", "Time between samples, from 10ms to 1h. Default: 1s"},
    [SCOPE] = {"scope", "gpu|all", "Track GPU users (default on a Mac) or every process"},
    [REPLAY] = {"replay", "FILE", "Serve a recording instead of this machine"},
    [SPEED] = {"speed", "N|max", "Replay N times as fast as it was recorded. Default: 1"},
    [PARENT_FD] = {"parent-fd", "N", "End, and remove the socket's folder, when this pipe closes"},
    [VERSION] = {"version", nullptr, "Print the version"},
    [HELP] = {"help", nullptr, "Print this help"},
    [OPTION_COUNT] = {},
};

void options_print_help(FILE *out) {
    fputs("Usage: gpuprocd [OPTION]...\n"
          "Samples the GPU and its processes, and serves their past and present on a Unix socket.\n"
          "To run it at every login: gpuprocctl service install\n\n",
          out);
    for (const OptionHelp *option = option_help; option->name; option++)
        fprintf(out, "  --%s %-*s %s\n", option->name, 17 - (int)strlen(option->name),
                option->value ? option->value : "", option->help);
}

static bool parse_speed(const char *word, double *speed) {
    char *end;
    *speed = strtod(word, &end);
    if (strcmp(word, "max") == 0)
        *speed = INFINITY;
    else if (end == word || (*end && strcmp(end, "x") != 0) || !isfinite(*speed))
        return false;
    return *speed > 0;
}

static bool parse_value(Options *options, int option, const char *value, Problem *problem) {
    char word[32];
    if (!text_tidy(word, sizeof word, value))
        word[0] = '\0';
    char *end;
    switch (option) {
    case SOCKET:
        options->socket = value;
        return true;
    case REPLAY:
        options->replay = value;
        return true;
    case INTERVAL:
        return (duration_parse(value, &options->interval_ns) &&
                options->interval_ns >= SHORTEST_INTERVAL_NS &&
                options->interval_ns <= LONGEST_INTERVAL_NS) ||
               problem_set(problem, "--interval: \"%s\" is not a duration from 10ms to 1h", value);
    case SCOPE:
        options->scope = strcmp(word, "gpu") == 0 ? SCOPE_GPU : SCOPE_ALL;
        return options->scope == SCOPE_GPU || strcmp(word, "all") == 0 ||
               problem_set(problem, "--scope: \"%s\" is not gpu or all", value);
    case SPEED:
        return parse_speed(word, &options->speed) ||
               problem_set(problem, "--speed: \"%s\" is not a number above 0, or max", value);
    default:
        options->parent_fd = (int)strtol(word, &end, 10);
        return (end != word && !*end && fcntl(options->parent_fd, F_GETFD) >= 0) ||
               problem_set(problem, "--parent-fd: \"%s\" is not an open descriptor", value);
    }
}

static bool refuse_unknown(const char *word, Problem *problem) {
    char name[64];
    word += strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    Suggestion suggestion = {.typed = name};
    for (const OptionHelp *option = option_help; option->name; option++)
        text_suggest(&suggestion, option->name);
    if (suggestion.best && strcmp(suggestion.best, name) != 0)
        return problem_set(problem, "unknown option --%s; did you mean --%s?", name,
                           suggestion.best);
    return problem_set(problem, "cannot use option --%s; see gpuprocd --help", word);
}

bool options_parse(Options *options, int argc, char **argv, Problem *problem) {
    *options = (Options){.interval_ns = NS_PER_S, .speed = 1, .parent_fd = -1};
    struct option long_options[OPTION_COUNT + 1] = {};
    for (int i = 0; i < OPTION_COUNT; i++)
        long_options[i] =
            (struct option){option_help[i].name, option_help[i].value != nullptr, nullptr, i};

    bool given[OPTION_COUNT] = {};
    for (int option; (option = getopt_long(argc, argv, ":h", long_options, nullptr)) != -1;) {
        option = option == 'h' ? HELP : option;
        if (option == ':')
            return problem_set(problem, "%s needs a value", argv[optind - 1]);
        if (option == '?')
            return refuse_unknown(argv[optind - 1], problem);
        given[option] = true;
        if (option_help[option].value && !parse_value(options, option, optarg, problem))
            return false;
    }
    options->help = given[HELP];
    options->version = given[VERSION];
    if (optind < argc)
        return problem_set(problem, "unexpected argument \"%s\"; see gpuprocd --help",
                           argv[optind]);
    if (given[SPEED] && !given[REPLAY])
        return problem_set(problem, "--speed needs --replay");
    if (given[REPLAY] && (given[INTERVAL] || given[SCOPE]))
        return problem_set(problem, "--%s does not go with --replay: the recording has its own",
                           given[SCOPE] ? "scope" : "interval");
    return true;
}
