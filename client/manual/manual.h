/* Fills in the templates of the manual pages and completions, from the programs' own tables. */
#pragma once

#include <stdio.h>

#include "client/core/command.h"
#include "common/array.h"

/* A program, a command or a sub-command. */
typedef struct {
    char path[128]; /* "gpuprocctl service install" */
    const Command *command;
    ARRAY(const Flag *) flags; /* its own, then those of the whole program */
} Node;

/* The program, and then each command followed by its sub-commands. */
typedef ARRAY(Node) Tree;

/* These print what stands for a template's line. */
void roff_print_commands(const Tree *tree);
void roff_print_flags(const Tree *tree);
void roff_print_metrics(const Tree *tree);
void bash_print_table(const Tree *tree);
void fish_print_table(const Tree *tree);
void zsh_print_table(const Tree *tree);

/* gpuprocd's flags, as a command's. Free the list, which is one block. */
const Flag **daemon_flags_create();
