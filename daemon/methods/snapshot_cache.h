/* Encodes the newest sample once for each way that it is asked for. */
#pragma once

#include "daemon/methods/rows.h"

void snapshot_cache_destroy(SnapshotCache *cache);
/* Needs a sample. Good until the next call. */
Encoded snapshot_encode(Service *service, const RowQuery *query);
