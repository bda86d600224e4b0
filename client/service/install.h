#pragma once

#include "client/service/plan.h"

/* Makes launchd run what the plan says, and nothing else of ours. The history is in the daemon's
 * memory, so one that already fits the plan is left running, and all that can be checked is checked
 * before one is stopped. If its successor does not start, it is put back. */
bool install_plan(const Plan *plan, Failure *failure);
