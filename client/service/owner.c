#include "client/service/owner.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/socket_path.h"

static const struct passwd *sudo_caller() {
    const char *number = getenv("SUDO_UID");
    uid_t uid = number ? (uid_t)strtoul(number, nullptr, 10) : 0;
    return uid ? getpwuid(uid) : nullptr;
}

static bool is_somebody_else(const Owner *owner) {
    return owner->uid != getuid();
}

/* Going on as the wrong user would be worse than stopping half-way. */
static void insist(bool changed) {
    if (!changed)
        exit(fail(EXIT_FAILED, "cannot change user: %s", strerror(errno)));
}

void owner_raise(const Owner *owner) {
    if (is_somebody_else(owner))
        insist(seteuid(getuid()) == 0 && setegid(getgid()) == 0);
}

void owner_lower(const Owner *owner) {
    if (is_somebody_else(owner))
        insist(setgroups(1, &owner->gid) == 0 && setegid(owner->gid) == 0 &&
               seteuid(owner->uid) == 0);
}

bool owner_assume(Owner *owner, Failure *failure) {
    *owner = (Owner){.host = launchd_host(), .uid = getuid()};
    owner->with_sudo = owner->host.has_launchd && owner->uid == owner->host.root_uid;
    const struct passwd *account = owner->with_sudo ? sudo_caller() : getpwuid(owner->uid);
    if (account)
        snprintf(owner->name, sizeof owner->name, "%s", account->pw_name);
    if (owner->with_sudo) {
        if (!account)
            return failure_set(failure, EXIT_FAILED,
                               "the service never runs as root: run this from the account that is "
                               "to own it, with sudo only for --at-boot");
        owner->uid = account->pw_uid;
        owner->gid = account->pw_gid;
        setenv("HOME", path_format("%s%s", owner->host.volume, account->pw_dir).text, 1);
        owner_lower(owner);
    }
    const char *home = socket_path_home();
    if (!home)
        return failure_set(failure, EXIT_FAILED, "this user has no home folder: set HOME");
    owner->home = path_format("%s", home);
    return true;
}

/* Not in a folder of its own: launchd starts nothing once the log's folder has been cleaned away.
 */
Path owner_log_path(const Owner *owner) {
    return path_format("%s/Library/Logs/gpuprocd.log", owner->home.text);
}
