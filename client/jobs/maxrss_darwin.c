#include "client/jobs/maxrss.h"

const long maxrss_unit_bytes = 1;
