#include "common/credentials.h"

#include <unistd.h>

bool credentials_uid(int fd, uid_t *uid) {
    gid_t gid;
    return getpeereid(fd, uid, &gid) == 0;
}
