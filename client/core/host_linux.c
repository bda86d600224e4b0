#include "client/core/host.h"

#include <stdlib.h>

bool host_own_path(char path[PATH_MAX]) {
    return realpath("/proc/self/exe", path) != nullptr;
}
