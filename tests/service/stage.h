/* A Mac's folders inside the scratch folder, with a stand-in launchctl and the programs installed.
 */
#pragma once

#include "tests/support/support.h"

#define DAEMON_LABEL "local.gpuproc.daemon"
#define SERVE_LABEL "local.gpuproc.serve"

typedef struct {
    uid_t uid; /* of the user */
    const char *home, *bin;
    const char *socket_path; /* the default */
    const char *log_path;
    bool with_sudo;
    int patience_ms;
    Args environment;
} Stage;

/* With somebody logged in at the screen. */
Stage *stage_create();
/* Commands run as under sudo. If the tests run as root, the user really is another. */
Stage *stage_create_with_sudo();
/* Copies the programs to a folder of the stage, and runs them from there from now on. */
void stage_install_programs(Stage *stage, const char *folder, const char *gpuprocctl);

/* SERVICE(stage, "install") runs `gpuprocctl service install`. SERVICE_OK asserts that it works. */
#define SERVICE(stage, ...) stage_run((stage), ARGS(__VA_ARGS__))
#define SERVICE_OK(stage, ...) stage_require_success(SERVICE(stage, __VA_ARGS__))
Outcome stage_run(const Stage *stage, Args words);
const char *stage_require_success(Outcome outcome);
#define EXPECT_REFUSAL(outcome, wanted_status, part) \
    do { \
        Outcome refused = (outcome); \
        cr_expect_eq(refused.status, (wanted_status), "%d: %s", refused.status, refused.err); \
        EXPECT_CONTAINS(refused.err, (part)); \
    } while (0)

/* A file of the stand-in's state: see launchctl.sh. */
const char *stage_state(const char *name);
/* The state's name for a job in "gui" or "user". */
const char *stage_job(const Stage *stage, const char *domain, const char *label);
bool stage_is_loaded(const char *job);
const char *stage_agent_plist(const Stage *stage, const char *label);
/* Every file in the home folder and /Library, and every loaded job of ours, one a line. */
const char *stage_leftovers(const Stage *stage);

bool exists(const char *path);
/* By Python's parser. */
json_t *parse_plist(const char *text);
/* The `status` of the daemon there. */
json_t *daemon_status(const char *socket_path);
pid_t daemon_pid(const char *socket_path);
