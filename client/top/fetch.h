/* Asks the daemon for what the screen shows. */
#pragma once

#include "client/top/top.h"

/* Moves on to the newest sample, and plans the layout. See session_fail if it returns false. */
bool fetch_view(Top *top);
/* Has the next fetch ask for the status, which is otherwise asked for seldom. */
void fetch_expire_status(Top *top);
/* Drops all that the daemon said. */
void fetch_forget(Top *top);

/* A system metric at the cursor. */
double top_system_value(const Top *top, int metric);
/* Why a metric is unknown now, or nullptr. A process's is "process.NAME". */
const char *top_reason(const Top *top, const char *name);
/* A sleep that reaches into a column, or nullptr. */
const json_t *top_sleep_in(const Top *top, int column);
bool event_is(const json_t *event, const char *type);
