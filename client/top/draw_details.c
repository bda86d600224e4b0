/* The figures of one process, below its charts. */
#include "client/show/field.h"
#include "client/top/draw.h"

constexpr int ITEM_WIDTH = 26;
constexpr int ROOMY_ITEM_WIDTH = 32;

/* Lines are counted, and drawn only where `visible` allows. */
typedef struct {
    const Top *top;
    int line;
    int first, visible;
} Sheet;

static bool open_pen(const Sheet *sheet, Pen *pen) {
    int line = sheet->line - sheet->first;
    *pen = pen_at(&sheet->top->screen, sheet->top->layout.rows_line + line, 1);
    return line >= 0 && line < sheet->visible;
}

static void add_section(Sheet *sheet, const char *title, const MetricTable *table,
                        const json_t *values, int left_out) {
    int room = sheet->top->screen.columns - 1;
    int width = room >= 3 * ROOMY_ITEM_WIDTH ? ROOMY_ITEM_WIDTH : ITEM_WIDTH;
    Pen pen;
    if (!values)
        return;
    if (open_pen(sheet, &pen))
        pen_write(&pen, INK_CLOCK | INK_BOLD, title);
    int item = 0;
    for (int i = 0; i < table->count; i++) {
        const Metric *metric = &table->metrics[i];
        const json_t *value = json_object_get(values, metric->name);
        if (!value || i == left_out)
            continue;
        int place = item++ % (room / width);
        sheet->line += place == 0;
        if (!open_pen(sheet, &pen))
            continue;
        pen.column += place * width;
        pen.end = pen.column + width - 2;
        pen_write_right(&pen, json_is_number(value) ? INK_PLAIN : INK_FAINT,
                        format_metric(metric, number_of(value)).text);
        pen.end--;
        pen_write(&pen, INK_FAINT, metric->label);
    }
    sheet->line++;
}

static int fill(Sheet sheet) {
    const Top *top = sheet.top;
    const Details *details = &top->details;
    /* The mean is over all that is held, and not over its life. */
    add_section(&sheet, "In all the history held", &account_metrics, details->account,
                ACCOUNT_GPU_PERCENT_AVG);
    add_section(&sheet, "Since it started", &lifetime_metrics, details->lifetime, NO_METRIC);
    if (isnan(details->of.end_s))
        add_section(&sheet, "In the newest sample", &process_metrics,
                    json_array_get(json_object_get(top->snapshot, "processes"), 0), NO_METRIC);
    return sheet.line;
}

int draw_details_hidden_lines(const Top *top) {
    int hidden = fill((Sheet){.top = top}) - top->layout.row_count;
    return hidden > 0 ? hidden : 0;
}

void draw_details(const Top *top) {
    const Row *row = &top->details.of;
    double now_s = top->timeline.held.newest_s;
    Pen pen = pen_at(&top->screen, top->layout.lower_line, 1);
    pen.end--;
    if (!isnan(row->end_s))
        pen_write_right(&pen, INK_HEAT,
                        format_text("  exited %s", format_moment(row->end_s, now_s).text).text);
    if (!isnan(row->start_s))
        pen_write_right(&pen, INK_FAINT,
                        format_text("  started %s", format_moment(row->start_s, now_s).text).text);
    pen_print(&pen, INK_BOLD, "%d %s", row->pid, row->title.text);
    if (row->app[0])
        pen_print(&pen, INK_FAINT, " in %s", row->app);
    int hidden = draw_details_hidden_lines(top);
    fill((Sheet){.top = top,
                 .first = top->details.scroll < hidden ? top->details.scroll : hidden,
                 .visible = top->layout.row_count});
}
