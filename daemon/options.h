/* gpuprocd's command line. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/problem.h"

typedef struct {
    const char *name;
    const char *value; /* what to call it in help, or nullptr if it takes none */
    const char *help;
} OptionHelp;

/* Drives parsing, --help and the manual page. Ends with a nullptr name. */
extern const OptionHelp option_help[];

typedef enum { SCOPE_DEFAULT, SCOPE_GPU, SCOPE_ALL } Scope;

typedef struct {
    const char *socket; /* or nullptr */
    uint64_t interval_ns;
    Scope scope;
    const char *replay; /* or nullptr */
    double speed;
    int parent_fd; /* or -1 */
    bool help, version;
} Options;

bool options_parse(Options *options, int argc, char **argv, Problem *problem);
void options_print_help(FILE *out);
