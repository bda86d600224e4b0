/* --budget: conditions that a job's report must meet. */
#pragma once

#include "client/core/invocation.h"
#include "client/jobs/condition.h"

extern const Flag flag_budget;

/* Free with ARRAY_FREE whatever this returns. */
bool budgets_parse(Conditions *budgets, const Invocation *invocation, Problem *problem);
/* Adds `budgets` to the report, if there are any, and returns whether all are met. `doubt`, unless
 * nullptr, is why none can be. */
bool budgets_judge(const Conditions *budgets, json_t *report, const char *doubt);
/* A line on stderr for each that is not met. */
void budgets_say_failures(const json_t *report);
