/* Help, made from the table of commands. */
#pragma once

#include "client/core/command.h"

void help_print_overview(const Command *const *table);
/* `parent` is nullptr but for a sub-command. */
void help_print_command(const Command *parent, const Command *command);
void help_print_metrics();
