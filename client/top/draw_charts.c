/* The charts, one above the other on one time axis, and the marks beneath them. */
#include <string.h>
#include <time.h>

#include "client/show/field.h"
#include "client/top/draw.h"
#include "client/top/fetch.h"
#include "client/top/listing.h"

constexpr double COOLEST_C = 20.0;
constexpr double GIB = 1073741824.0;

constexpr int LABEL_SPACING = 10;
constexpr int LEAST_REASON_WIDTH = 20;

typedef struct {
    double low, high;
} Scale;

int draw_bar_eighths(double share, int most) {
    return share > 0 ? (int)fmin(fmax(round(share * most), 1), most) : 0;
}

static double round_up(double value) {
    static const double rounds[] = {1, 1.5, 2, 3, 4, 5, 6, 8};
    double power = pow(10, floor(log10(value)));
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        if (value <= rounds[i] * power)
            return rounds[i] * power;
    return 10 * power;
}

static double round_up_bytes(double bytes) {
    double unit = bytes > GIB * 800 / 1024 ? GIB : GIB / 1024;
    return unit * round_up(fmax(bytes / unit, 1));
}

static Scale scale_of(const Top *top, const Metric *metric, double peak) {
    const json_t *machine = json_object_get(top->status, "machine");
    const json_t *clocks = json_object_get(machine, "gpu_freq_mhz");
    double installed = field_number(machine, "memory_bytes");
    switch (metric->unit) {
    case UNIT_PERCENT:
        return (Scale){0, peak > 102 ? round_up(peak) : 100};
    case UNIT_CELSIUS:
        return (Scale){COOLEST_C, fmax(100, 10 * ceil(peak / 10))};
    case UNIT_MHZ:
        for (size_t i = 0; i < json_array_size(clocks); i++)
            peak = fmax(peak, number_of(json_array_get(clocks, i)));
        return (Scale){0, fmax(peak, 1)};
    case UNIT_BYTES:
        if (metric == &system_metrics.metrics[SYSTEM_MEMORY_USED] && installed >= peak)
            return (Scale){0, fmax(installed, 1)};
        return (Scale){0, round_up_bytes(peak)};
    default:
        return (Scale){0, round_up(fmax(peak, 1))};
    }
}

static Formatted format_scale(const Metric *metric, Scale scale) {
    switch (metric->unit) {
    case UNIT_CELSIUS:
        return format_text("%.0f-%.0f C", scale.low, scale.high);
    case UNIT_WATTS:
        return format_text("0-%g W", scale.high);
    case UNIT_BYTES:
        return scale.high < GIB ? format_text("0-%.3g MiB", scale.high / GIB * 1024)
                                : format_text("0-%.3g GiB", scale.high / GIB);
    default:
        return format_text("0-%s", format_value(metric->unit, scale.high).text);
    }
}

static bool is_recorded(const Top *top, int column) {
    const Grid *grid = &top->timeline.grid;
    const Held *held = &top->timeline.held;
    double end_s = grid_end_s(grid, column);
    return end_s >= held->oldest_s + held->interval_s &&
           (!top->details.is_open ||
            row_lives_in(&top->details.of, end_s - held->interval_s / 2, grid->step_s));
}

static void draw_column(const Top *top, const Chart *chart, int line, int column, double share) {
    const Glyphs *glyphs = top->screen.glyphs;
    bool at_cursor = top->timeline.in_past && column == timeline_cursor_column(&top->timeline);
    bool recorded = is_recorded(top, column);
    bool asleep = recorded && isnan(share) && top_sleep_in(top, column);
    /* The top stays clear, to part this chart from the one above. */
    int height = draw_bar_eighths(share, chart->lines * EIGHTHS - 3);
    for (int level = 0; level < chart->lines; level++) {
        Pen pen = pen_at(&top->screen, line + chart->lines - 1 - level, GUTTER_COLUMNS + column);
        int eighths = height - level * EIGHTHS;
        if (at_cursor && (eighths <= 0 || !recorded || !top->screen.coloured))
            pen_glyph(&pen, INK_PLAIN, glyphs->cursor);
        else if (asleep)
            pen_glyph(&pen, INK_FAINT, glyphs->asleep);
        else if (recorded && eighths > 0)
            pen_glyph(&pen, at_cursor ? INK_PLAIN : chart->ink,
                      glyphs->bars[eighths < EIGHTHS ? eighths : EIGHTHS]);
        else if (recorded && level == 0)
            pen_glyph(&pen, INK_FAINT, isnan(share) ? glyphs->unknown : glyphs->bars[1]);
    }
}

static double value_at_cursor(const Top *top, const Chart *chart) {
    const Details *details = &top->details;
    if (!details->is_open)
        return top_system_value(top, chart->metric);
    int column = timeline_cursor_column(&top->timeline);
    if (top->timeline.in_past)
        return is_recorded(top, column) ? series_value(&details->series, chart->metric, column)
                                        : (double)NAN;
    const json_t *row = json_array_get(json_object_get(top->snapshot, "processes"), 0);
    return isnan(details->of.end_s) ? field_number(row, process_metrics.metrics[chart->metric].name)
                                    : (double)NAN;
}

static Pen gutter_pen(const Top *top, int line) {
    Pen pen = pen_at(&top->screen, line, 1);
    pen.end = GUTTER_COLUMNS - 1;
    return pen;
}

/* Above the run of unknown values that reaches the present, once that has room for it. */
static void draw_reason(const Top *top, const Series *series, const Chart *chart, int line,
                        const char *reason) {
    int column = top->timeline.grid.columns;
    while (column > 0 && isnan(series_value(series, chart->metric, column - 1)))
        column--;
    Pen pen = pen_at(&top->screen, line, GUTTER_COLUMNS + column);
    if (pen.end - pen.column >= LEAST_REASON_WIDTH)
        pen_print(&pen, INK_FAINT, "(%s)", reason);
}

static void draw_chart(const Top *top, const Chart *chart, int line) {
    bool of_process = top->details.is_open;
    const Series *series = of_process ? &top->details.series : &top->system;
    const Metric *metric =
        &(of_process ? &process_metrics : &system_metrics)->metrics[chart->metric];
    double value = value_at_cursor(top, chart);
    double peak = series_peak(series, chart->metric);

    Pen gutter = gutter_pen(top, line);
    pen_write(&gutter, chart->ink | INK_BOLD, chart->label);
    pen_write_right(&gutter, isnan(value) ? INK_FAINT : INK_BOLD,
                    isnan(value) ? "unknown" : format_metric(metric, value).text);

    const char *reason =
        top_reason(top, format_text("%s%s", of_process ? "process." : "", metric->name).text);
    if (chart->lines == 1) {
        Pen pen = pen_at(&top->screen, line, GUTTER_COLUMNS);
        pen_print(&pen, INK_FAINT, "(%s)", reason ? reason : metric->null_when);
        return;
    }
    Scale scale = scale_of(top, metric, peak);
    for (int column = 0; column < top->timeline.grid.columns; column++) {
        double known = series_value(series, chart->metric, column);
        draw_column(top, chart, line, column, (known - scale.low) / (scale.high - scale.low));
    }
    if (reason && isnan(value) && !top->timeline.in_past)
        draw_reason(top, series, chart, line, reason);
    gutter = gutter_pen(top, line + 1);
    if (!isnan(peak))
        pen_write_right(&gutter, INK_FAINT, format_scale(metric, scale).text);
}

typedef enum { MARK_NONE, MARK_ASLEEP, MARK_THROTTLED, MARK_RESET } Mark;

static Mark mark_of(const Top *top, int column) {
    const json_t *events = json_object_get(top->events, "events");
    if (column >= top->timeline.grid.columns)
        return MARK_NONE;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (event_is(event, "gpu_recovery") &&
            grid_column_of(&top->timeline.grid, field_number(event, "time")) == column)
            return MARK_RESET;
    }
    if (series_value(&top->system, SYSTEM_GPU_THROTTLED, column) > 0)
        return MARK_THROTTLED;
    return top_sleep_in(top, column) ? MARK_ASLEEP : MARK_NONE;
}

/* Each run of marks is a band with its name on it. The gutter names those too short for that. */
static void draw_marks(const Top *top, int line) {
    static const struct {
        const char *name, *letter;
        unsigned ink;
    } marks[] = {
        [MARK_NONE] = {"", "", INK_PLAIN},
        [MARK_ASLEEP] = {"asleep", "z", INK_FAINT | INK_REVERSE},
        [MARK_THROTTLED] = {"throttled", "T", INK_ALERT | INK_REVERSE},
        [MARK_RESET] = {"GPU reset", "!", INK_ALERT | INK_REVERSE},
    };
    Mark unnamed = MARK_NONE;
    for (int column = 0, end; column < top->timeline.grid.columns; column = end) {
        Mark mark = mark_of(top, column);
        end = column + 1;
        if (mark == MARK_NONE)
            continue;
        while (mark_of(top, end) == mark)
            end++;
        bool is_named = (int)strlen(marks[mark].name) <= end - column;
        const char *text = is_named ? marks[mark].name : marks[mark].letter;
        int indent = (end - column - (int)strlen(text)) / 2;
        Pen pen = pen_at(&top->screen, line, GUTTER_COLUMNS + column);
        pen_print(&pen, marks[mark].ink, "%*s%-*s", indent, "", end - column - indent, text);
        if (!is_named && mark > unnamed)
            unnamed = mark;
    }
    Pen gutter = gutter_pen(top, line);
    if (unnamed != MARK_NONE)
        pen_write_right(&gutter, INK_FAINT,
                        format_text("%s: %s", marks[unnamed].letter, marks[unnamed].name).text);
}

/* Which stretch of `spacing_s` a moment is in, by the user's clock, and when that began. */
static double round_time_before(double time_s, double spacing_s) {
    time_t whole = (time_t)time_s;
    struct tm local;
    double offset_s = localtime_r(&whole, &local) ? (double)local.tm_gmtoff : 0;
    return floor((time_s + offset_s) / spacing_s) * spacing_s - offset_s;
}

static void draw_axis(const Top *top, int line) {
    static const double spacings_s[] = {15,   30,   60,    120,   300,   600,  900,
                                        1800, 3600, 10800, 21600, 43200, 86400};
    const Grid *grid = &top->timeline.grid;
    const Glyphs *glyphs = top->screen.glyphs;
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(spacings_s) && spacings_s[choice] < LABEL_SPACING * grid->step_s)
        choice++;
    double spacing_s = spacings_s[choice];

    Pen pen = pen_at(&top->screen, line, GUTTER_COLUMNS);
    Pen gutter = gutter_pen(top, line);
    pen_write(&gutter, INK_PLAIN, format_duration(grid_span_s(grid)).text);
    pen_print(&gutter, INK_FAINT, " by %s", format_duration(grid->step_s).text);
    int cursor = top->timeline.in_past ? timeline_cursor_column(&top->timeline) : -1;
    while (pen.column < pen.end) {
        int column = pen.column - GUTTER_COLUMNS;
        double end_s = grid_end_s(grid, column) - grid->phase_s;
        double round_s = round_time_before(end_s, spacing_s);
        if (column == cursor) {
            pen_glyph(&pen, INK_BOLD, glyphs->pointer);
            continue;
        }
        bool is_round = round_s > end_s - grid->step_s;
        pen_glyph(&pen, INK_FAINT, is_round ? glyphs->tick : glyphs->rule);
        if (!is_round)
            continue;
        bool is_midnight = round_time_before(end_s, 86400) == round_s;
        Formatted label = format_time(is_midnight      ? "%a %d"
                                      : spacing_s < 60 ? "%T"
                                                       : "%R",
                                      round_s);
        bool hides_cursor = cursor > column && cursor <= column + (int)strlen(label.text);
        if (pen_fits(&pen, label.text) && !hides_cursor)
            pen_write(&pen, INK_FAINT, label.text);
    }
}

/* In the void before the first sample, while there is room. */
static void draw_beginning(const Top *top, int line) {
    const Held *held = &top->timeline.held;
    const Session *session = top->session;
    int64_t first = grid_column_of(&top->timeline.grid, held->oldest_s);
    Pen pen = pen_at(&top->screen, line, GUTTER_COLUMNS);
    pen.end = GUTTER_COLUMNS + (first > 0 ? (int)first - 1 : 0);
    const char *advice = "`gpuprocctl service install` keeps a history";
    Formatted start =
        format_text("history starts at %s", format_moment(held->oldest_s, held->newest_s).text);
    if (session->private_daemon.started && !session->is_replay && pen_fits(&pen, advice))
        pen_write(&pen, INK_FAINT, advice);
    else if (pen_fits(&pen, start.text))
        pen_write(&pen, INK_FAINT, start.text);
}

void draw_charts(const Top *top) {
    const Layout *layout = &top->layout;
    int line = layout->charts_line;
    for (int i = 0; i < layout->chart_count; line += layout->charts[i++].lines)
        draw_chart(top, &layout->charts[i], line);
    draw_beginning(top, layout->axis_line - 1);
    draw_marks(top, layout->axis_line - 1);
    draw_axis(top, layout->axis_line);
}
