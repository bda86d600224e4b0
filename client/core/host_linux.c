#include "client/core/host.h"

#include <stdlib.h>
#include <sys/socket.h>

bool host_own_path(char path[PATH_MAX]) {
    return realpath("/proc/self/exe", path) != nullptr;
}

bool host_peer_uid(int socket_fd, uid_t *uid) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    *uid = peer.uid;
    return true;
}
