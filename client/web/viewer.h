/* What `window` shows the page in. Each platform's file defines it. */
#pragma once

#include "client/core/failure.h"

/* Returns when the user has done with it. The link holds a token, so it goes on no command line. */
bool viewer_show(const char *link, Failure *failure);
