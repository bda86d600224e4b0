#include "client/core/host.h"

#include <errno.h>
#include <mach-o/dyld.h>
#include <stdlib.h>
#include <unistd.h>

bool host_own_path(char path[PATH_MAX]) {
    char as_run[PATH_MAX];
    uint32_t size = sizeof as_run;
    if (_NSGetExecutablePath(as_run, &size) != 0) {
        errno = ENAMETOOLONG;
        return false;
    }
    return realpath(as_run, path) != nullptr;
}

bool host_peer_uid(int socket_fd, uid_t *uid) {
    gid_t gid;
    return getpeereid(socket_fd, uid, &gid) == 0;
}
