#include "client/core/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

int descriptor_keep_private(int fd) {
    if (fd < 0)
        return -1;
    int kept = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return kept;
}
