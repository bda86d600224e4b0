/* Finds gpuproc's other programs from where this one is, so that versions never mix. */
#pragma once

#include <limits.h>

#include "common/problem.h"

/* Looks beside this program, where all are installed, and then in the build tree. The path is
 * absolute, with symbolic links resolved. */
bool sibling_find(const char *name, char path[PATH_MAX], Problem *problem);
