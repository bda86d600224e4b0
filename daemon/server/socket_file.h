/* The socket on disk, with its folder and its lock. Nothing of anyone else's is changed. */
#pragma once

#include <sys/stat.h>

#include "common/socket_path.h"

/* Start from {.names = ..., .lock_fd = -1}. */
typedef struct {
    SocketPath names;
    int lock_fd;
    struct stat lock, socket; /* the files that are ours; zero for none */
} SocketFile;

/* Makes whatever is missing. Sets `*listen_fd` to a new listening socket, which the caller owns, or
 * to -1 if the last one is still in place. That case costs two system calls. */
bool socket_file_claim(SocketFile *file, int *listen_fd, Problem *problem);
/* Removes the socket and the lock, if they are still ours. */
void socket_file_release(SocketFile *file);
