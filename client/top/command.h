/* The command line of `top`, which gpuprocctl and gpuproc-top share. */
#pragma once

#include "client/core/command.h"

extern const Command command_top;
extern const Flag top_flag_by, top_flag_sort, top_flag_span, top_flag_interval;
