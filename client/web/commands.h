/* The command lines of `serve` and `window`, which gpuprocctl and their own programs share. */
#pragma once

#include "client/core/command.h"

extern const Command command_serve, command_window;
extern const Flag serve_flag_listen, serve_flag_allow_host;
