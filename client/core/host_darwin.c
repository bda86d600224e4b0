#include "client/core/host.h"

#include <errno.h>
#include <mach-o/dyld.h>
#include <stdlib.h>

bool host_own_path(char path[PATH_MAX]) {
    char as_run[PATH_MAX];
    uint32_t size = sizeof as_run;
    if (_NSGetExecutablePath(as_run, &size) != 0) {
        errno = ENAMETOOLONG;
        return false;
    }
    return realpath(as_run, path) != nullptr;
}
