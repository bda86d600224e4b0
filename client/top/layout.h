/* Shares the screen out among the charts and the table's columns. */
#pragma once

#include "client/top/top.h"

void layout_plan(Top *top);
/* Where the sparklines, or the apps' shares, start. */
int layout_graph_column(const Top *top);
bool layout_has_chart(const Top *top, int system_metric);
/* What the rows are in the order of: where the chosen column is unknown, its tie-break. */
ColumnId layout_sorted_column(const Top *top);
/* Whether the column has anything to show here, if there is room. */
bool layout_offers(const Top *top, ColumnId id);
