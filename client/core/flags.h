/* The flags that several commands share. */
#pragma once

#include "client/core/command.h"

/* Every command takes these. */
extern const Flag flag_socket, flag_replay, flag_speed, flag_help, flag_version;
extern const Flag *const global_flags[];

extern const Flag flag_json, flag_csv, flag_force;

/* Params of the methods. `flag_sort` is for a snapshot's rows, `flag_sort_range` for a summary's.
 */
extern const Flag flag_pid, flag_name, flag_job, flag_by, flag_sort, flag_sort_range, flag_limit,
    flag_all, flag_detail, flag_since, flag_until;

/* Whether --pid or --name was given. */
bool flags_filter_processes(const Invocation *invocation);
