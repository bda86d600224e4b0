/* The user whom the service belongs to. Under sudo that is the one who called sudo, and this
 * program acts as that user, so that root follows no link in a home folder and leaves no file. */
#pragma once

#include "client/core/file.h"
#include "client/service/launchd_host.h"

typedef struct {
    LaunchdHost host;
    uid_t uid;
    gid_t gid;
    char name[256]; /* empty if the account has none */
    Path home;
    bool with_sudo;
} Owner;

/* Under sudo, this also sets $HOME to the owner's. */
bool owner_assume(Owner *owner, Failure *failure);
/* A pair, around what only root may do. Without sudo they do nothing. */
void owner_raise(const Owner *owner);
void owner_lower(const Owner *owner);

Path owner_log_path(const Owner *owner);
