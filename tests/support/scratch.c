#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/buffer.h"

/* A test that crashes or times out runs no clean-up of its own. So a shell waits for the end of a
 * pipe that only the test holds, on which each line lists the process groups then alive. */
static const char SWEEPER[] = "while read -r line; do groups=$line; done\n"
                              "for group in $groups; do kill -s KILL -- -$group; done\n"
                              "chmod -R u+rwx \"$0\"\n"
                              "rm -rf \"$0\" || { sleep 1; rm -rf \"$0\"; }\n";

static struct {
    char folder[32];
    int sweeper;
    unsigned serial;
    ARRAY(pid_t) groups;
    ARRAY(void *) kept; /* reachable, so no leak */
} scratch;

void scratch_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = scratch_vformat(format, arguments);
    va_end(arguments);
    cr_assert_fail("%s:%d: %s", file, line, cause);
    abort();
}

static void start_sweeper() {
    int ends[2];
    REQUIRE(pipe(ends) == 0, "pipe: %s", strerror(errno));
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP); /* to outlive Ctrl-C */
    const char *argv[] = {"sh", "-c", SWEEPER, scratch.folder, nullptr};
    const char *environment[] = {"PATH=/usr/bin:/bin", nullptr};
    pid_t pid;
    int error = posix_spawn(&pid, "/bin/sh", &files, &attributes, (char *const *)argv,
                            (char *const *)environment);
    REQUIRE(error == 0, "/bin/sh: %s", strerror(error));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[0]);
    scratch.sweeper = ends[1];
}

const char *scratch_folder() {
    if (!scratch.folder[0]) {
        /* Not $TMPDIR, which on macOS takes half of the bytes that a socket's path may have. */
        snprintf(scratch.folder, sizeof scratch.folder, "/tmp/gpuproc-XXXXXX");
        REQUIRE(mkdtemp(scratch.folder), "mkdtemp: %s", strerror(errno));
        start_sweeper();
    }
    return scratch.folder;
}

const char *scratch_path(const char *name) {
    return scratch_format("%s/%s", scratch_folder(), name);
}

const char *scratch_unique(const char *name) {
    return scratch_format("%s/%u-%s", scratch_folder(), ++scratch.serial, name);
}

const char *scratch_write(const char *name, const char *text) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    REQUIRE(file, "%s: %s", path, strerror(errno));
    fputs(text, file);
    REQUIRE(fclose(file) == 0, "%s: %s", path, strerror(errno));
    return path;
}

const char *scratch_read(const char *path) {
    FILE *file = fopen(path, "r");
    REQUIRE(file, "%s: %s", path, strerror(errno));
    Buffer contents = {};
    char block[4096];
    while (!feof(file) && !ferror(file))
        buffer_append(&contents, block, fread(block, 1, sizeof block, file));
    buffer_append(&contents, "", 1);
    fclose(file);
    return scratch_keep(contents.items);
}

const char *scratch_vformat(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return scratch_keep(text);
}

const char *scratch_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = scratch_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void *scratch_keep(void *block) {
    *ARRAY_PUSH(&scratch.kept) = block;
    return block;
}

json_t *scratch_keep_json(json_t *value) {
    return scratch_keep(value);
}

static void tell_sweeper() {
    scratch_folder();
    for (size_t i = 0; i < scratch.groups.count; i++)
        dprintf(scratch.sweeper, "%d ", (int)scratch.groups.items[i]);
    dprintf(scratch.sweeper, "\n");
}

void scratch_own_group(pid_t leader) {
    *ARRAY_PUSH(&scratch.groups) = leader;
    tell_sweeper();
}

void scratch_forget_group(pid_t leader) {
    for (size_t i = scratch.groups.count; i-- > 0;)
        if (scratch.groups.items[i] == leader)
            ARRAY_REMOVE(&scratch.groups, i, 1);
    tell_sweeper();
}
