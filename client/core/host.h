/* The two things that macOS and Linux tell in different ways. Both set errno on failure. */
#pragma once

#include <limits.h>
#include <sys/types.h>

/* Absolute, with symbolic links resolved. */
bool host_own_path(char path[PATH_MAX]);
bool host_peer_uid(int socket_fd, uid_t *uid);
