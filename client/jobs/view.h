/* Jobs for people. */
#pragma once

#include <jansson.h>

#include "client/show/terminal.h"

/* With `run` and `budgets`, where the report has them. */
void view_print_report(const Terminal *terminal, const json_t *report);
/* The result of job.list. */
void view_print_list(const Terminal *terminal, const json_t *list);
