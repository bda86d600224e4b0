/* A command line, parsed. */
#pragma once

#include <stdint.h>

#include "client/core/command.h"
#include "common/array.h"
#include "common/problem.h"

typedef struct {
    const Flag *flag;
    json_t *value; /* see value_parse */
} GivenFlag;

struct Invocation {
    const Command *const *table;
    const Command *parent;  /* of a sub-command, else nullptr */
    const Command *command; /* has sub-commands only if --help was given without one */
    bool command_implied;   /* none was named */
    ARRAY(GivenFlag) flags;
    char **arguments; /* ends with nullptr */
    int argument_count;
};

/* Flags may stand before, between or after the words. `implied` runs if no command is named.
 * Call invocation_finish whatever this returns. */
bool invocation_parse(Invocation *invocation, const Command *const *table, const Command *implied,
                      int argc, char **argv, Problem *problem);
void invocation_finish(Invocation *invocation);

/* Borrowed; nullptr if the flag was not given. Of a repeated flag the last counts, but lists add
 * up.
 */
json_t *invocation_value(const Invocation *invocation, const Flag *flag);
bool invocation_has(const Invocation *invocation, const Flag *flag);
const char *invocation_text(const Invocation *invocation, const Flag *flag);
int invocation_count(const Invocation *invocation, const Flag *flag, int otherwise);
uint64_t invocation_duration_ns(const Invocation *invocation, const Flag *flag,
                                uint64_t otherwise_ns);
/* Every value of a text flag that may be repeated: the nth, or nullptr past the last. */
const char *invocation_nth_text(const Invocation *invocation, const Flag *flag, int index);
