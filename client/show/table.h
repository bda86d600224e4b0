/* Tables for people, which fit the terminal. Add the columns, then the cells, row by row. */
#pragma once

#include "client/show/terminal.h"
#include "common/array.h"

typedef struct {
    const char *title; /* shown in capitals; a table with no titles has no header */
    bool left;         /* numbers stand to the right */
    int least_width;   /* above 0, its text may be cut to this */
    int spare;         /* above 0, it is dropped if room is short, the highest first */
    bool hide_unknown; /* it is dropped if every cell is a dash or empty */
} TableColumn;

typedef struct {
    char *text;
    Style style;
} TableCell;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(TableColumn) columns;
    ARRAY(TableCell) cells;
    int indent;
    bool exact_titles; /* not in capitals */
    Style style;       /* of the cells that are added next */
} Table;

void table_add_column(Table *table, TableColumn column);
/* Copies anybody's text. nullptr is a dash. */
void table_add(Table *table, const char *text);
void table_add_styled(Table *table, Style style, const char *text);

/* Prints and frees. Returns how many columns were dropped for want of room. */
int table_print(Table *table, const Terminal *terminal);
