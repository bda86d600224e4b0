/* The table of methods, which drives dispatch and `help`. */
#pragma once

#include "daemon/methods/method.h"

/* A ServerHandler whose context is a Service. */
void methods_dispatch(void *context, Call *call, const char *name, json_t *params);
void methods_finish(Service *service);
