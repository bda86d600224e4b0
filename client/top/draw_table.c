/* The table of processes or apps. */
#include <string.h>

#include "client/show/field.h"
#include "client/top/draw.h"
#include "client/top/fetch.h"
#include "client/top/layout.h"
#include "client/top/listing.h"

static bool is_text(ColumnId id) {
    return id == COLUMN_NAME || id == COLUMN_APP;
}

static Pen open_line(const Top *top, int line, unsigned extra_ink) {
    Pen pen = pen_at(&top->screen, line, 0);
    pen.end = layout_graph_column(top) - 1; /* Reversed, bars would hang from the top. */
    pen.extra_ink = extra_ink;
    while (extra_ink && pen.column < pen.end)
        pen_glyph(&pen, INK_PLAIN, " ");
    pen.column = 1;
    pen.end = top->screen.columns;
    return pen;
}

static Pen take_cell(const Top *top, Pen *pen, ColumnId id) {
    Pen cell = pen_split(pen, top->layout.widths[id]);
    pen->column += top->layout.gap;
    return cell;
}

static void draw_header(const Top *top) {
    Pen pen = open_line(top, top->layout.rows_line - 1, 0);
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
        if (!top->layout.widths[id])
            continue;
        Pen cell = take_cell(top, &pen, id);
        bool is_sorted = id == layout_sorted_column(top);
        const char *mark = is_sorted ? top->screen.glyphs->sorted : "";
        const char *title = id == COLUMN_NAME && top->by_app ? "APP" : table_columns[id].title;
        unsigned ink = INK_BOLD | (is_sorted ? table_columns[id].ink : INK_PLAIN);
        if (is_text(id)) {
            pen_print(&cell, ink, "%s%s", title, mark);
        } else {
            cell.column--; /* The mark may stand in the gap. */
            pen_write_right(&cell, ink, format_text("%s%s", mark, title).text);
        }
        if (id == COLUMN_NAME && top->listing.count > top->layout.row_count)
            pen_print(&cell, INK_FAINT, " %d-%d of %d", top->scroll + 1,
                      top->scroll + top->layout.row_count, top->listing.count);
    }
    pen.column = layout_graph_column(top);
    if (!top->by_app)
        pen_print(&pen, INK_FAINT, "%s trend", table_columns[listing_sparkline_column(top)].title);
    else if (top->layout.widths[COLUMN_ENERGY])
        pen_write(&pen, INK_BOLD, "SHARE");
}

static bool is_idle(const Row *row) {
    return !(row->values[COLUMN_GPU] > 0) && !(row->values[COLUMN_CPU] > 0) &&
           !(row->values[COLUMN_ENERGY] > 0);
}

static void draw_name(const Top *top, Pen *cell, const Row *row) {
    unsigned ink = is_idle(row) ? INK_FAINT : INK_PLAIN;
    if (top->by_app || row->pid == NO_PID) {
        pen_write(cell, ink, row->name);
        if (!top->by_app && pen_fits(cell, " (untracked)"))
            pen_write(cell, INK_FAINT, " (untracked)");
    } else if (isnan(row->end_s)) {
        pen_write(cell, ink, row->title.text);
    } else if (pen_fits(cell, format_text("%s exited", row->title.text).text)) {
        pen_write(cell, ink, row->title.text);
        pen_write(cell, INK_HEAT, " exited");
    } else { /* The script, at the end of the title, is worth more than the word. */
        cell->end--;
        pen_write(cell, ink, row->title.text);
        cell->end++;
        pen_glyph(cell, INK_HEAT, top->screen.glyphs->exited);
    }
}

static void draw_figure(const Top *top, Pen *cell, const Row *row, ColumnId id) {
    const Column *column = &table_columns[id];
    double value = row->values[id];
    Formatted text = column->metric == NO_METRIC
                         ? draw_energy_text(top, value)
                         : format_value(process_metrics.metrics[column->metric].unit, value);
    if (row->partial[id])
        text = format_text("%s+", text.text);
    char *space = strchr(text.text, ' ');
    if (space && (int)strlen(text.text) > column->width) /* It would touch its neighbour. */
        memmove(space, space + 1, strlen(space));
    unsigned ink = value > 0 ? INK_PLAIN : INK_FAINT;
    if (value > 0 && id == layout_sorted_column(top))
        ink = column->ink | INK_BOLD;
    if (id == COLUMN_RESIDENT && row->maps_much) /* Its footprint leaves out a model's weights. */
        ink = INK_MEMORY | INK_BOLD;
    cell->column--; /* A rare long figure takes the gap, and is not cut. */
    pen_write_right(cell, ink, text.text);
}

/* One scale for all, so that rows compare; its floor keeps noise from looking like load. */
static double sparkline_scale(const Top *top, int metric) {
    double scale = process_metrics.metrics[metric].unit == UNIT_PERCENT ? 10 : 1;
    for (size_t i = 0; i < top->listing.sparklines.count; i++)
        scale = fmax(scale, series_peak(&top->listing.sparklines.items[i].series, metric));
    return scale;
}

static void draw_sparkline(const Top *top, Pen *pen, const Row *row, double scale) {
    const Series *series = listing_sparkline(&top->listing, row);
    const Column *charted = &table_columns[listing_sparkline_column(top)];
    const Timeline *timeline = &top->timeline;
    for (int column = 0; series && column < series->grid.columns; column++) {
        double value = series_value(series, charted->metric, column);
        bool shown = !isnan(value) &&
                     row_lives_in(row, grid_end_s(&series->grid, column), series->grid.step_s);
        /* Never the full height, which would run into the row above. */
        int eighths = draw_bar_eighths(value / scale, EIGHTHS - 1);
        bool at_cursor =
            timeline->in_past && grid_column_of(&series->grid, timeline->cursor_s) == column;
        unsigned ink = at_cursor ? INK_PLAIN : eighths ? charted->ink : INK_FAINT;
        pen_glyph(pen, ink, top->screen.glyphs->bars[!shown ? 0 : eighths ? eighths : 1]);
    }
}

static void draw_row(const Top *top, int index, double scale) {
    const Row *row = &top->listing.rows.items[index];
    Pen pen = open_line(top, top->layout.rows_line + index - top->scroll,
                        index == top->selected ? INK_REVERSE : 0);
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
        if (!top->layout.widths[id])
            continue;
        Pen cell = take_cell(top, &pen, id);
        if (id == COLUMN_PID)
            pen_write_right(&cell, INK_FAINT,
                            row->pid == NO_PID ? "app" : format_text("%d", row->pid).text);
        else if (id == COLUMN_NAME)
            draw_name(top, &cell, row);
        else if (id == COLUMN_APP)
            pen_write(&cell, INK_FAINT, row->app);
        else
            draw_figure(top, &cell, row, id);
    }
    pen.column = layout_graph_column(top);
    pen.extra_ink = 0;
    if (top->by_app)
        draw_energy_share(top, &pen, INK_POWER, row->values[COLUMN_ENERGY]);
    else
        draw_sparkline(top, &pen, row, scale);
}

static void explain_emptiness(const Top *top) {
    Pen pen = pen_at(&top->screen, top->layout.rows_line, 1);
    const json_t *sleep = top_sleep_in(top, timeline_cursor_column(&top->timeline));
    double now_s = top->timeline.held.newest_s;
    double slept_s = field_number(sleep, "time");
    double duration_s = field_number(sleep, "duration_s");
    if (isnan(top->listing.to_s) && sleep)
        pen_print(&pen, INK_PLAIN, "The machine was asleep for %s, from %s to %s.",
                  format_duration(duration_s).text, format_moment(slept_s, now_s).text,
                  format_moment(slept_s + duration_s, now_s).text);
    else if (isnan(top->listing.to_s))
        pen_write(&pen, INK_PLAIN, "No sample was taken at this moment.");
    else if (top->filter[0] || top->pids)
        pen_print(&pen, INK_PLAIN, "No tracked %s matches%s.", top->by_app ? "app" : "process",
                  top->filter[0] ? " the filter" : " --pid");
    else
        pen_write(&pen, INK_PLAIN, "No process is tracked at this moment.");
}

void draw_table(const Top *top) {
    draw_header(top);
    int count = (int)top->listing.rows.count;
    double scale = sparkline_scale(top, table_columns[listing_sparkline_column(top)].metric);
    for (int i = top->scroll; i < count && i < top->scroll + top->layout.row_count; i++)
        draw_row(top, i, scale);
    if (count == 0)
        explain_emptiness(top);
}
