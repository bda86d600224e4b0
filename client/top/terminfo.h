/* The terminal's description. It has a file of its own because term.h defines `lines`, `columns`
 * and hundreds more as macros. */
#pragma once

#include "common/problem.h"

/* Before newterm: leaves in $TERM a terminal that can show a full screen, or fails. */
bool terminfo_choose(Problem *problem);
/* After newterm. */
void terminfo_mend();
