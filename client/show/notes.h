/* What is said around the figures: that they are simulated, and why some are unknown. */
#pragma once

#include <jansson.h>

#include "client/show/terminal.h"
#include "common/array.h"
#include "common/buffer.h"

/* If the result is a simulated Mac's, these say so: above a display, or on stderr beside output
 * for a script. */
void notes_print_simulated(const Terminal *terminal, const json_t *result);
void notes_say_simulated(const json_t *result);

/* Why `metric` is null in `result`; never nullptr. */
const char *notes_reason(const json_t *result, const char *metric, bool of_process);

typedef struct {
    const char *reason;
    Buffer labels; /* "GPU power, CPU power", with its NUL */
} Unknown;

/* Things that are unknown, gathered so that each reason is given once. A zeroed one is empty. */
typedef ARRAY(Unknown) Unknowns;

/* Borrows `reason`. A label that is there already keeps its first reason. */
void unknowns_add(Unknowns *unknowns, const char *label, const char *reason);
void unknowns_free(Unknowns *unknowns);
/* Prints and frees. */
void unknowns_print(Unknowns *unknowns, const Terminal *terminal);
