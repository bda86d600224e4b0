#include "tests/service/stage.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/socket_path.h"

const char *stage_require_success(Outcome outcome) {
    REQUIRE(outcome.status == 0, "status %d: %s%s", outcome.status, outcome.out, outcome.err);
    return outcome.out;
}

bool exists(const char *path) {
    struct stat file;
    return lstat(path, &file) == 0;
}

const char *stage_state(const char *name) {
    return scratch_format("%s/launchd/%s", scratch_folder(), name);
}

void stage_install_programs(Stage *stage, const char *folder, const char *gpuprocctl) {
    stage->bin = scratch_path(folder);
    stage_require_success(RUN("/bin/sh", "-c",
                              "umask 022; mkdir -p \"$0\" && cp \"$1\" \"$0/gpuprocctl\" && "
                              "cp \"$2\" \"$0\" && chmod 755 \"$0\"/*",
                              stage->bin, gpuprocctl, GPUPROCD));
}

static Stage *create_for(uid_t uid, const char *home) {
    Stage *stage = scratch_keep(alloc_zeroed(1, sizeof *stage));
    *stage = (Stage){
        .uid = uid,
        .home = home,
        .socket_path = scratch_format("%s/%s/gpuprocd.sock", home, SOCKET_FOLDER_IN_HOME),
        .log_path = scratch_format("%s/Library/Logs/gpuprocd.log", home),
        .patience_ms = WAIT_LIMIT_S * 1000,
    };
    umask(022);
    stage_require_success(
        RUN("mkdir", "-p", home, scratch_path("bin"), scratch_path("Library"), stage_state("")));
    chmod(scratch_write("bin/launchctl",
                        scratch_format("#!/bin/sh\nSTATE='%s' PYTHON='" PYTHON "' exec /bin/sh "
                                       "'" SOURCE_ROOT "/tests/service/launchctl.sh' \"$@\"\n",
                                       scratch_path("launchd"))),
          0755);
    scratch_write("launchd/graphical", "");
    scratch_write("launchd/calls", "");
    stage_install_programs(stage, "prefix/bin", STAGED_GPUPROCCTL);
    return stage;
}

Stage *stage_create() {
    return create_for(getuid(), scratch_path("home"));
}

Stage *stage_create_with_sudo() {
    const struct passwd *account = getuid() == 0 ? getpwnam("daemon") : getpwuid(getuid());
    if (!account)
        cr_skip_test("there is no account to act as");
    Stage *stage =
        create_for(account->pw_uid, scratch_format("%s%s", scratch_folder(), account->pw_dir));
    REQUIRE(chmod(scratch_folder(), 0755) == 0 && chown(stage->home, stage->uid, (gid_t)-1) == 0,
            "cannot hand %s to the user", stage->home);
    stage->with_sudo = true;
    /* LeakSanitizer cannot inspect a process that has changed its user. */
    if (stage->uid != getuid())
        setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    return stage;
}

Outcome stage_run(const Stage *stage, Args words) {
    unlink(stage_state("sudo"));
    if (stage->with_sudo)
        scratch_write("launchd/sudo", "");
    Args settings =
        ARGS(scratch_format("STAGE_VOLUME=%s", scratch_folder()),
             scratch_format("STAGE_ROOT_UID=%u", getuid() + !stage->with_sudo),
             scratch_format("STAGE_PATIENCE_MS=%d", stage->patience_ms),
             scratch_format("SUDO_UID=%u", stage->uid), "TMPDIR=/tmp",
             scratch_format("HOME=%s", stage->with_sudo ? scratch_path("root") : stage->home));
    return program_run((Launch){
        .argv = args_join(ARGS(scratch_format("%s/gpuprocctl", stage->bin), "service"), words),
        .environment = args_join(settings, stage->environment),
    });
}

const char *stage_job(const Stage *stage, const char *domain, const char *label) {
    return scratch_format("%s-%u-%s", domain, stage->uid, label);
}

bool stage_is_loaded(const char *job) {
    return exists(stage_state(job));
}

const char *stage_agent_plist(const Stage *stage, const char *label) {
    return scratch_format("%s/Library/LaunchAgents/%s.plist", stage->home, label);
}

const char *stage_leftovers(const Stage *stage) {
    return stage_require_success(
        RUN("/bin/sh", "-c",
            "cd \"$0\" && find \"$1\" Library ! -type d -o -name gpuproc && "
            "find launchd -type d -name '*local.gpuproc*'",
            scratch_folder(), stage->home));
}

json_t *parse_plist(const char *text) {
    return parse_json(stage_require_success(program_run((Launch){
        .argv = ARGS(PYTHON, "-ISc",
                     "import json, plistlib, sys\n"
                     "print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))"),
        .input = text,
    })));
}

json_t *daemon_status(const char *socket_path) {
    Connection *connection = connection_open(socket_path);
    json_t *reply = connection_request(connection, "status", nullptr);
    connection_close(connection);
    return value_at(reply, "result");
}

pid_t daemon_pid(const char *socket_path) {
    return (pid_t)number_at(daemon_status(socket_path), "daemon.pid");
}
