/* What macOS and Linux tell in different ways. */
#pragma once

#include <limits.h>

/* Absolute, with symbolic links resolved. Sets errno on failure. */
bool host_own_path(char path[PATH_MAX]);
