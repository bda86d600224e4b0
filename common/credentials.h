/* Who is at the other end of a socket. */
#pragma once

#include <sys/types.h>

/* The effective uid with which the peer connected. */
bool credentials_uid(int fd, uid_t *uid);
