#include "tests/support/program.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/array.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS declares it nowhere */

static size_t count_args(Args args) {
    size_t count = 0;
    while (args && args[count])
        count++;
    return count;
}

Args args_join(Args first, Args second) {
    size_t count = count_args(first) + count_args(second);
    const char **joined = scratch_keep(alloc_zeroed(count + 1, sizeof *joined)), **next = joined;
    while (first && *first)
        *next++ = *first++;
    while (second && *second)
        *next++ = *second++;
    return joined;
}

static bool is_named_in(Args settings, const char *setting) {
    size_t length = strcspn(setting, "=");
    for (; *settings; settings++)
        if (strcspn(*settings, "=") == length && strncmp(*settings, setting, length) == 0)
            return true;
    return false;
}

static Args environment_with(Args changes) {
    /* BXFI_MAP marks Criterion's workers; another test program must not take itself for one. */
    Args isolation =
        ARGS(scratch_format("HOME=%s", scratch_folder()), "GPUPROC_SOCKET", "BXFI_MAP");
    Args all = args_join(args_join((Args)environ, isolation), changes);
    const char **kept = scratch_keep(alloc_zeroed(count_args(all) + 1, sizeof *kept));
    for (size_t count = 0; *all; all++)
        if (strchr(*all, '=') && !is_named_in(all + 1, *all))
            kept[count++] = *all;
    return kept;
}

static void set_attributes(posix_spawnattr_t *attributes) {
    sigset_t none, usual;
    sigemptyset(&none);
    sigemptyset(&usual);
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&usual, signals[i]);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &usual);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                             POSIX_SPAWN_SETSIGDEF);
}

Program *program_start(Launch launch) {
    Program *program = scratch_keep(alloc_zeroed(1, sizeof *program));
    program->out_path = scratch_unique("stdout");
    program->err_path = scratch_unique("stderr");
    const char *input_path =
        launch.input ? scratch_write(strrchr(scratch_unique("stdin"), '/') + 1, launch.input)
                     : "/dev/null";

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int writing = O_WRONLY | O_CREAT | O_APPEND;
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input_path, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, program->out_path, writing, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, program->err_path, writing, 0600);
    posix_spawnattr_t attributes;
    set_attributes(&attributes);
    int error =
        posix_spawnp(&program->pid, launch.argv[0], &files, &attributes, (char *const *)launch.argv,
                     (char *const *)environment_with(launch.environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    REQUIRE(error == 0, "%s: %s", launch.argv[0], strerror(error));
    scratch_own_group(program->pid);
    return program;
}

bool program_has_ended(Program *program) {
    int status;
    if (!program->ended && waitpid(program->pid, &status, WNOHANG) == program->pid) {
        program->ended = true;
        program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        /* The number of an empty group may soon be a stranger's. */
        if (kill(-program->pid, 0) != 0)
            scratch_forget_group(program->pid);
    }
    return program->ended;
}

const char *program_out(const Program *program) {
    return scratch_read(program->out_path);
}

const char *program_err(const Program *program) {
    return scratch_read(program->err_path);
}

Outcome program_wait(Program *program) {
    WAIT_UNTIL_WITHIN(WAIT_LIMIT_S * 5, program_has_ended(program));
    Outcome outcome = {program->status, program_out(program), program_err(program)};
    REQUIRE(!strstr(outcome.err, "Sanitizer:") && !strstr(outcome.err, ": runtime error: "),
            "%.4000s", outcome.err);
    return outcome;
}

Outcome program_stop(Program *program, int signal_number) {
    if (!program_has_ended(program))
        kill(program->pid, signal_number);
    return program_wait(program);
}

Outcome program_run(Launch launch) {
    return program_wait(program_start(launch));
}

void program_require(const char *tool) {
    if (RUN("/bin/sh", "-c", "command -v \"$0\"", tool).status != 0)
        cr_skip_test("%s is not installed", tool);
}

const char *program_utf8_locale() {
    const char *name = setlocale(LC_CTYPE, "C.UTF-8") ? "C.UTF-8" : "en_US.UTF-8";
    REQUIRE(setlocale(LC_CTYPE, name), "there is no UTF-8 locale");
    return scratch_format("LC_ALL=%s", name);
}
