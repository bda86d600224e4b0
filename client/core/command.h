/* A command as data: this drives dispatch, flags, help, the manual page and completions.
 *
 * To add one, define `const Command command_NAME` in a file, and list both in the folder's
 * meson.build. Every list here ends with nullptr, and may itself be nullptr. */
#pragma once

#include "common/metrics.h"
#include "common/problem.h"

typedef struct Invocation Invocation;
typedef struct Session Session;

/* What a flag or an argument holds. A flag's value is checked before the command runs. */
typedef enum {
    VALUE_NONE, /* a switch */
    VALUE_TEXT,
    VALUE_FILE,
    VALUE_COUNT,    /* a whole number, from 0 */
    VALUE_PIDS,     /* separated by commas; the flag may be repeated */
    VALUE_DURATION, /* longer than 0 */
    VALUE_TIME,     /* a moment in the past */
    VALUE_CHOICE,   /* one of `choices` and `metrics` */
    VALUE_LIST,     /* some of them, separated by commas; the flag may be repeated */
    VALUE_COMMAND,  /* for arguments only: a command of gpuprocctl */
    VALUE_PROGRAM,  /* for arguments only: a command line to run; it ends the flags */
} ValueKind;

typedef struct {
    ValueKind kind;
    const char *name; /* in help: "FILE", "METRIC..." */
    const char *const *choices;
    const MetricTable *const *metrics;
} Value;

typedef struct {
    const char *name; /* without its dashes */
    char letter;      /* or 0 */
    Value value;
    const char *help;
    bool is_param; /* session_params sends it as the method's param of the same name */
} Flag;

typedef struct {
    const char *line; /* whole, as typed */
    const char *meaning;
} Example;

typedef enum {
    GROUP_PRESENT,
    GROUP_PAST,
    GROUP_JOBS,
    GROUP_SHARING,
    GROUP_UPKEEP,
    GROUP_COUNT
} CommandGroup;

/* Returns the exit status. The session connects when it is first used, and is closed afterwards. */
typedef int CommandRun(const Invocation *invocation, Session *session);

/* For a private daemon that is to answer once: long enough for steady rates, short to wait for. */
#define PROMPT_INTERVAL "500ms"

constexpr int ARGUMENTS_UNLIMITED = 1 << 30;

typedef struct Command {
    const char *name;
    CommandGroup group;
    const char *summary;     /* a short line, capitalised, without a full stop */
    const char *description; /* paragraphs that help wraps, separated by "\n"; or nullptr */
    Value arguments;
    int min_arguments, max_arguments;
    const Flag *const *flags; /* besides global_flags */
    const Example *examples;
    const struct Command *const *subcommands; /* one must be given; it inherits nothing */

    /* A command about the present starts a private daemon if none runs, at this --interval or, if
     * it is nullptr, the daemon's default. Any other exits 3. */
    bool about_present;
    const char *private_interval;

    CommandRun *run;
    /* In place of `run`: a separate program, whose main calls program_main. */
    const char *program;
    const char *program_needs; /* what to say if it was not built, such as "libmicrohttpd" */
} Command;

#define FLAGS(...) ((const Flag *const[]){__VA_ARGS__, nullptr})
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, nullptr})
#define METRICS(...) ((const MetricTable *const[]){__VA_ARGS__, nullptr})
#define EXAMPLES(...) ((const Example[]){__VA_ARGS__, {nullptr, nullptr}})
#define SUBCOMMANDS(...) ((const Command *const[]){__VA_ARGS__, nullptr})

/* All of gpuprocctl's, which the build lists. Link `client_commands` for it. */
extern const Command *const commands[];

const char *command_group_title(CommandGroup group);
/* The one called `name`, whatever its letter case, or nullptr. */
const Command *command_find(const Command *const *list, const char *name);
/* As command_find; the problem suggests what was meant. */
const Command *command_choose(const Command *const *list, const char *name, Problem *problem);

/* The nth word that a value may be, from its choices and then its metrics; nullptr past the last.
 * A metric that is in two tables comes twice. */
const char *value_word(const Value *value, int index);
