/* Running programs. Each gets a process group of its own, HOME in the scratch folder and no
 * GPUPROC_SOCKET, so that no test can reach the daemon of the person who runs it. */
#pragma once

#include <sys/types.h>

#define GPUPROCD BUILD_ROOT "/daemon/gpuprocd"
#define GPUPROCCTL BUILD_ROOT "/client/gpuprocctl"
#define SIMMAC_PROGRAM(name) BUILD_ROOT "/tests/simmac/" name

/* A list of strings that ends with nullptr. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, nullptr})
typedef const char *const *Args;

/* Either may be nullptr. */
Args args_join(Args first, Args second);

typedef struct {
    Args argv;         /* the program is looked for in PATH */
    Args environment;  /* "NAME=value" sets, "NAME" unsets */
    const char *input; /* all of stdin; none if nullptr */
} Launch;

typedef struct {
    int status; /* as a shell gives it: 128 + n for signal n */
    const char *out, *err;
} Outcome;

typedef struct {
    pid_t pid;
    bool ended;
    int status;
    const char *out_path, *err_path;
} Program;

Program *program_start(Launch launch);
bool program_has_ended(Program *program);
/* What it has written so far. */
const char *program_out(const Program *program);
const char *program_err(const Program *program);
/* Fails the test if a sanitizer reported on the program. */
Outcome program_wait(Program *program);
Outcome program_stop(Program *program, int signal_number);

/* RUN("ls", "-l") */
#define RUN(...) program_run((Launch){.argv = ARGS(__VA_ARGS__)})
Outcome program_run(Launch launch);

/* Skips the test, visibly, unless `tool` is in PATH. */
void program_require(const char *tool);

/* Puts the test into a UTF-8 locale, and returns the setting that does so for a program. */
const char *program_utf8_locale();
