#include "client/show/table.h"

#include <ctype.h>
#include <string.h>

constexpr int GAP = 2;
constexpr int COMFORTABLE_WIDTH = 24;
constexpr int DROPPED = -1;

void table_add_column(Table *table, TableColumn column) {
    *ARRAY_PUSH(&table->columns) = column;
}

void table_add_styled(Table *table, Style style, const char *text) {
    *ARRAY_PUSH(&table->cells) = (TableCell){alloc_string(text ? text : "-"), style};
}

void table_add(Table *table, const char *text) {
    table_add_styled(table, table->style, text);
}

static int natural_width(const Table *table, const Terminal *terminal, size_t index) {
    const TableColumn *column = &table->columns.items[index];
    int width = column->title ? terminal_text_width(column->title) : 0;
    bool known = false;
    for (size_t i = index; i < table->cells.count; i += table->columns.count) {
        char *text = terminal_safe_text(terminal, table->cells.items[i].text);
        int cell_width = terminal_text_width(text);
        width = cell_width > width ? cell_width : width;
        known |= *text && strcmp(text, "-") != 0;
        free(text);
    }
    return column->hide_unknown && !known ? DROPPED : width;
}

/* The table's width, were every column that may be cut no wider than `cap`. */
static int width_within(const Table *table, const int *widths, int cap, int *capped) {
    int total = table->indent - GAP;
    for (size_t i = 0; i < table->columns.count; i++) {
        int least = table->columns.items[i].least_width;
        int most = least > cap ? least : cap;
        capped[i] = least && widths[i] > most ? most : widths[i];
        total += capped[i] == DROPPED ? 0 : capped[i] + GAP;
    }
    return total;
}

static bool drop_sparest(const Table *table, int *widths) {
    int *sparest = nullptr;
    int highest = 1;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (widths[i] != DROPPED && table->columns.items[i].spare >= highest) {
            highest = table->columns.items[i].spare;
            sparest = &widths[i];
        }
    }
    if (sparest)
        *sparest = DROPPED;
    return sparest != nullptr;
}

/* Long names are cut first, then spare columns go, and only then are names cut short. */
static int fit(const Table *table, const Terminal *terminal, int *fitted) {
    int *widths = alloc_zeroed(table->columns.count, sizeof *widths);
    for (size_t i = 0; i < table->columns.count; i++)
        fitted[i] = widths[i] = natural_width(table, terminal, i);
    int dropped = 0;
    int room = terminal->columns;
    if (room > 0) {
        while (width_within(table, widths, COMFORTABLE_WIDTH, fitted) > room &&
               drop_sparest(table, widths))
            dropped++;
        for (int cap = room; width_within(table, widths, cap, fitted) > room && cap > 0;)
            cap--;
    }
    free(widths);
    return dropped;
}

static void print_row(const Table *table, const Terminal *terminal, const int *widths,
                      const TableCell *cells) {
    int owed = table->indent; /* spaces, which are not printed at the end of a line */
    for (size_t i = 0; i < table->columns.count; i++) {
        if (widths[i] == DROPPED)
            continue;
        char *text = terminal_fit_text(terminal, cells[i].text, widths[i]);
        int padding = widths[i] - terminal_text_width(text);
        bool left = table->columns.items[i].left;
        owed += left ? 0 : padding;
        if (*text) {
            fprintf(terminal->out, "%*s", owed, "");
            terminal_print(terminal, cells[i].style, text);
            owed = 0;
        }
        owed += GAP + (left ? padding : 0);
        free(text);
    }
    fputc('\n', terminal->out);
}

static void print_header(const Table *table, const Terminal *terminal, const int *widths) {
    TableCell *cells = alloc_zeroed(table->columns.count, sizeof *cells);
    bool titled = false;
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *title = table->columns.items[i].title;
        titled |= title != nullptr;
        cells[i] = (TableCell){alloc_string(title ? title : ""), STYLE_BOLD};
        for (char *letter = cells[i].text; *letter && !table->exact_titles; letter++)
            if (isascii(*letter)) /* macOS would take a byte of UTF-8 for Latin-1. */
                *letter = (char)toupper((unsigned char)*letter);
    }
    if (titled)
        print_row(table, terminal, widths, cells);
    for (size_t i = 0; i < table->columns.count; i++)
        free(cells[i].text);
    free(cells);
}

int table_print(Table *table, const Terminal *terminal) {
    size_t column_count = table->columns.count;
    int *widths = alloc_zeroed(column_count, sizeof *widths);
    int dropped = fit(table, terminal, widths);
    print_header(table, terminal, widths);
    for (size_t i = 0; column_count && i + column_count <= table->cells.count; i += column_count)
        print_row(table, terminal, widths, &table->cells.items[i]);
    free(widths);
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.items[i].text);
    ARRAY_FREE(&table->cells);
    ARRAY_FREE(&table->columns);
    return dropped;
}
