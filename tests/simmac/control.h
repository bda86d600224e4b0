/* The commands by which a test steers gpuprocd-sim. docs/simulator.md lists their keys. */
#pragma once

#include <jansson.h>

#include "common/problem.h"

/* Does what the command says to the machine, once. */
bool control_apply(const json_t *command, Problem *problem);
/* The reply to a command that succeeded, as a new reference. */
json_t *control_report(const json_t *command);
