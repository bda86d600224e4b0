/* All that is kept of a command line or an environment, since both hold keys. */
#pragma once

#include "daemon/source/processes/kernel.h"

/* Whether a program of this name or path can have a script, which spares reading its arguments. */
bool script_is_possible(const char *program);

/* The base name of the script, module or model file that the command runs, or empty. */
void script_find(const StringBlock *arguments, char script[SCRIPT_BYTES]);

/* The value of GPUPROC_JOB, which points into `environment`, or nullptr. */
const char *script_find_job(const StringBlock *environment);
