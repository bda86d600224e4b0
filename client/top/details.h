/* One process: its own charts, what it used, and its counters. */
#pragma once

#include "client/top/top.h"

void details_open(Details *details, const Row *row);
/* After layout_plan, which chooses the charts. */
bool details_fetch(Top *top);
void details_close(Details *details);
