#include "client/show/chart.h"

#include <string.h>

#include "client/show/field.h"
#include "client/show/format.h"
#include "common/buffer.h"

constexpr int LABEL_WIDTH = 9;
constexpr int MARGIN = LABEL_WIDTH + 2;
constexpr int LEAST_WIDTH = 10;
constexpr int EIGHTHS = 8;
constexpr int DAY_S = 86400;

const char *chart_gap_mark(const Terminal *terminal) {
    return terminal->utf8 ? "·" : ".";
}

static double column_value(const Chart *chart, int column, int width) {
    size_t count = json_array_size(chart->values);
    size_t first = (size_t)column * count / (size_t)width;
    size_t end = (size_t)(column + 1) * count / (size_t)width;
    double sum = 0;
    double highest = 0;
    int known = 0;
    for (size_t i = first; i == first || i < end; i++) {
        double value = number_of(json_array_get(chart->values, i));
        if (isnan(value))
            continue;
        sum += value;
        highest = value > highest ? value : highest;
        known++;
    }
    return known == 0 ? (double)NAN : chart->peaks ? highest : sum / known;
}

/* A round number, whose half is round too, not below `highest`. */
static double axis_top(const Metric *metric, double highest) {
    static const double steps[] = {1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10};
    if (metric->unit == UNIT_PERCENT && highest > 60 && highest <= 100.05)
        return 100;
    if (metric->unit == UNIT_LEVEL || metric->unit == UNIT_COUNT)
        highest = highest < 2 ? 2 : highest;
    double scale = highest > 0 ? 0.01 : 1;
    if (metric->unit == UNIT_BYTES)
        for (scale = 1; scale * 1024 <= highest;)
            scale *= 1024;
    while (scale * 10 < highest)
        scale *= 10;
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps) && steps[step] * scale < highest)
        step++;
    return steps[step] * scale;
}

static void print_title(const Terminal *terminal, const Chart *chart, double lowest,
                        double highest) {
    const Metric *metric = chart->metric;
    terminal_print(terminal, STYLE_BOLD, metric->label);
    terminal_print(terminal, STYLE_DIM,
                   format_text("  %s, between %s and %s", metric->name,
                               format_metric(metric, lowest).text,
                               format_metric(metric, highest).text)
                       .text);
    fputc('\n', terminal->out);
}

static void print_label(const Terminal *terminal, const Chart *chart, double value,
                        const char *axis) {
    fprintf(terminal->out, "%*s %s", LABEL_WIDTH,
            isnan(value) ? "" : format_value(chart->metric->unit, value).text, axis);
}

static const char *bar_piece(const Terminal *terminal, double share, int height, int line) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", "_", "_", "=", "=", "#", "#", "#"};
    if (isnan(share))
        return line == 0 ? chart_gap_mark(terminal) : " ";
    int eighths = (int)(share * (height * EIGHTHS) + 0.5);
    if (share > 0 && eighths == 0)
        eighths = 1;
    eighths -= line * EIGHTHS;
    return (terminal->utf8 ? blocks : plain)[eighths < 0         ? 0
                                             : eighths > EIGHTHS ? EIGHTHS
                                                                 : eighths];
}

static void print_bars(const Terminal *terminal, const Chart *chart, const double *columns,
                       int width, double top) {
    for (int line = chart->height - 1; line >= 0; line--) {
        bool labelled = line + 1 == chart->height || line + 1 == chart->height / 2;
        /* A label is the value at the top of its line. */
        print_label(terminal, chart, labelled ? top * (line + 1) / chart->height : (double)NAN,
                    terminal->utf8 ? (labelled ? "┤" : "│") : (labelled ? "+" : "|"));
        Buffer bars = {};
        for (int i = 0; i < width; i++)
            buffer_append_text(&bars, bar_piece(terminal, columns[i] / top, chart->height, line));
        while (bars.count > 0 && bars.items[bars.count - 1] == ' ')
            bars.count--;
        buffer_append(&bars, "", 1);
        terminal_print(terminal, STYLE_ACCENT, bars.items);
        fputc('\n', terminal->out);
        ARRAY_FREE(&bars);
    }
}

/* Seconds since 1970 as the local clock reads, so that ticks fall on round local times. */
static long long local_seconds(double time_s) {
    long hhmm = strtol(format_time("%z", time_s).text, nullptr, 10);
    return (long long)time_s + hhmm / 100 * 3600 + hhmm % 100 * 60;
}

static int tick_spacing_s(double span_s, int width) {
    static const int spacings_s[] = {1,   2,   5,    10,   15,   30,    60,    120,       300,
                                     600, 900, 1800, 3600, 7200, 10800, 21600, DAY_S / 2, DAY_S};
    for (size_t i = 0; i < COUNT_OF(spacings_s); i++)
        if (spacings_s[i] / span_s * width >= (spacings_s[i] < 60 ? 12 : 9))
            return spacings_s[i];
    return 2 * DAY_S;
}

static void print_time_axis(const Terminal *terminal, const Chart *chart, int width) {
    double span_s = chart->to_s - chart->from_s;
    int spacing_s = tick_spacing_s(span_s, width);
    Buffer labels = {};
    print_label(terminal, chart, 0, terminal->utf8 ? "└" : "+");
    long long before = local_seconds(chart->from_s - span_s / width / 2) / spacing_s;
    for (int i = 0; i < width; i++) {
        double end_s = chart->from_s + span_s * (i + 0.5) / width;
        long long local_s = local_seconds(end_s);
        bool is_tick = local_s / spacing_s != before;
        before = local_s / spacing_s;
        fputs(terminal->utf8 ? (is_tick ? "┬" : "─") : (is_tick ? "+" : "-"), terminal->out);
        if (!is_tick)
            continue;
        bool is_midnight = spacing_s >= 60 && before * spacing_s % DAY_S == 0;
        Formatted label = format_time(is_midnight      ? "%b %d"
                                      : spacing_s < 60 ? "%T"
                                                       : "%R",
                                      end_s - (double)(local_s % spacing_s));
        size_t start = MARGIN + (size_t)i - strlen(label.text) / 2;
        if (start <= labels.count || start + strlen(label.text) > MARGIN + (size_t)width)
            continue;
        while (labels.count < start)
            buffer_append_text(&labels, " ");
        buffer_append_text(&labels, label.text);
    }
    buffer_append(&labels, "", 1);
    fprintf(terminal->out, "\n%s\n", labels.items);
    ARRAY_FREE(&labels);
}

bool chart_print(const Terminal *terminal, const Chart *chart) {
    int width = terminal->columns - MARGIN - 1;
    width = width < LEAST_WIDTH ? LEAST_WIDTH : width;
    double *columns = alloc_zeroed((size_t)width, sizeof *columns);
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < json_array_size(chart->values); i++) {
        double value = number_of(json_array_get(chart->values, i));
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }
    bool has_gap = false;
    for (int i = 0; i < width; i++) {
        columns[i] = column_value(chart, i, width);
        has_gap |= isnan(columns[i]) != 0;
    }
    print_title(terminal, chart, lowest, highest);
    print_bars(terminal, chart, columns, width, axis_top(chart->metric, highest));
    print_time_axis(terminal, chart, width);
    free(columns);
    return has_gap;
}
