/* The rows of the table, and their sparklines. */
#pragma once

#include "client/top/top.h"

/* A new reference: the params of a snapshot that holds the rows, if they are the present's. */
json_t *listing_snapshot_params(const Top *top);
bool listing_fetch_rows(Top *top);
void listing_scroll_to_selection(Top *top);
/* Of the rows in sight. */
bool listing_fetch_sparklines(Top *top);
void listing_drop_sparklines(Listing *listing);
void listing_finish(Listing *listing);

/* Which column the sparklines chart. */
ColumnId listing_sparkline_column(const Top *top);
/* nullptr if the row has none. */
const Series *listing_sparkline(const Listing *listing, const Row *row);
/* Whether the step that ends at `end_s` falls within the process's life, as far as that is known.
 */
bool row_lives_in(const Row *row, double end_s, double step_s);
