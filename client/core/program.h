/* The main function of gpuprocctl, and of the programs that it hands over to. */
#pragma once

#include "client/core/command.h"

/* Parses the command line, answers --help and --version, and runs the command. One that names a
 * `program` is checked here, and then that program gets the same command line. */
int program_dispatch(const Command *const *table, const Command *implied, int argc, char **argv);

/* All of a separate program's main. Compile the file that defines `command` into both programs:
 *
 *     int main(int argc, char **argv) {
 *         return program_main(&command_top, top_run, argc, argv);
 *     }
 */
int program_main(const Command *command, CommandRun *run, int argc, char **argv);
