/* The lines at the top and the bottom, and what goes between them. */
#include "client/show/field.h"
#include "client/top/draw.h"
#include "client/top/fetch.h"
#include "client/top/layout.h"

static void draw_moment(const Top *top, Pen *pen) {
    const Timeline *timeline = &top->timeline;
    double now_s = timeline->held.newest_s;
    if (top->link != LINK_UP) {
        if (top->link != LINK_WAITING)
            pen_write_right(pen, INK_ALERT | INK_REVERSE, " NO DATA ");
    } else if (timeline->in_past) {
        const Grid *grid = &timeline->grid;
        double end_s = fmin(grid_end_s(grid, timeline_cursor_column(timeline)), now_s);
        /* A step ends half a tick after its last sample. */
        if (end_s < now_s)
            end_s =
                grid->step_s < 60 ? end_s - timeline->held.interval_s / 2 : end_s - grid->phase_s;
        pen_write_right(pen, INK_POWER | INK_BOLD | INK_REVERSE,
                        format_text(" %s, %s ago ", format_moment(end_s, now_s).text,
                                    format_duration(round(now_s - end_s)).text)
                            .text);
    } else {
        pen_write_right(pen, INK_BOLD, format_time(" %T", now_s).text);
        if (top->has_ended)
            pen_write_right(pen, INK_PLAIN, "end of the recording");
        else if (top_is_replay(top))
            pen_write_right(pen, INK_PLAIN, "replaying");
        else
            pen_write_right(pen, INK_GPU, format_text("%s live", top->screen.glyphs->live).text);
    }
}

static void draw_title(const Top *top) {
    Pen pen = pen_at(&top->screen, 0, 1);
    pen.end--;
    draw_moment(top, &pen);
    pen.end--;
    pen_write(&pen, INK_BOLD, "gpuproc ");
    if (field_is_true(top->status, "simulated")) {
        pen_write(&pen, INK_HEAT | INK_REVERSE, " SIMULATED ");
        pen.column++;
    }
    if (top->restart_s > 0)
        pen_print(&pen, INK_POWER, " daemon restarted %s ", format_time("%R", top->restart_s).text);
    const json_t *machine = json_object_get(top->status, "machine");
    pen_print(&pen, INK_PLAIN, " %s", field_text_or(machine, "model", ""));
    double cores = field_number(machine, "gpu_cores");
    Formatted size = format_text(", %.0f GPU cores", cores);
    if (cores > 0 && pen_fits(&pen, size.text))
        pen_write(&pen, INK_FAINT, size.text);
}

static void draw_alerts(const Top *top, Pen *pen) {
    static const struct {
        SystemMetric metric;
        const char *label;
    } pressures[] = {{SYSTEM_THERMAL_PRESSURE, "heat"}, {SYSTEM_MEMORY_PRESSURE, "memory"}};
    double throttled = top_system_value(top, SYSTEM_GPU_THROTTLED);
    if (throttled > 0) {
        pen_print(pen, INK_ALERT | INK_REVERSE, " THROTTLED %s ",
                  format_value(UNIT_PERCENT, throttled).text);
        pen->column += 2;
    }
    for (size_t i = 0; i < COUNT_OF(pressures); i++) {
        double level = ceil(top_system_value(top, (int)pressures[i].metric));
        if (level > 0)
            pen_print(pen, INK_ALERT, "%s %s  ", pressures[i].label,
                      format_metric(&system_metrics.metrics[pressures[i].metric], level).text);
    }
}

/* What has no chart, as far as there is room. */
static void draw_facts(const Top *top) {
    static const struct {
        SystemMetric metric;
        const char *label;
        bool hides_zero;
    } facts[] = {
        {SYSTEM_GPU_PERCENT, "GPU", false},
        {SYSTEM_CPU_PERCENT, "CPU", false},
        {SYSTEM_MEMORY_USED, "Memory", false},
        {SYSTEM_SYSTEM_POWER, "Machine", false},
        {SYSTEM_BATTERY, "Battery", false},
        {SYSTEM_SWAP_USED, "Swap", true},
        {SYSTEM_CPU_POWER, "CPU power", false},
        {SYSTEM_ANE_POWER, "ANE", true},
        {SYSTEM_FAN, "Fan", false},
    };
    Pen pen = pen_at(&top->screen, 1, 1);
    draw_alerts(top, &pen);
    bool drains = top_system_value(top, SYSTEM_ON_BATTERY) > 0;
    if (drains && layout_has_chart(top, SYSTEM_BATTERY))
        pen_write(&pen, INK_POWER, "On battery  ");
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        int metric = (int)facts[i].metric;
        double value = top_system_value(top, metric);
        if (!(top->known & METRIC_BIT(metric)) || layout_has_chart(top, metric) ||
            (facts[i].hides_zero && !(value > 0)))
            continue;
        Formatted text = format_metric(&system_metrics.metrics[metric], value);
        const char *label = metric == SYSTEM_BATTERY && drains ? "On battery" : facts[i].label;
        if (!pen_fits(&pen, format_text("%s %s", label, text.text).text))
            return;
        pen_print(&pen, INK_FAINT, "%s ", label);
        pen_write(&pen, INK_PLAIN, text.text);
        pen.column += 2;
    }
}

static void draw_hint(Pen *pen, const char *key, const char *meaning) {
    if (!pen_fits(pen, format_text("%s %s", key, meaning).text))
        return;
    pen_write(pen, INK_BOLD, key);
    pen_print(pen, INK_FAINT, " %s", meaning);
    pen->column += 2;
}

static void draw_hints(const Top *top, Pen *pen) {
    const Glyphs *glyphs = top->screen.glyphs;
    if (top->filter[0] && !top->details.is_open) {
        Pen part = *pen;
        part.end = pen->end / 2;
        pen_print(&part, INK_CLOCK | INK_REVERSE, " /%s ", top->filter);
        pen->column = part.column + 2;
    }
    if (top->details.is_open || top->timeline.in_past)
        draw_hint(pen, "Esc", top->details.is_open ? "back" : "now");
    draw_hint(pen, glyphs->left_right, "time");
    draw_hint(pen, "+-", "zoom");
    if (top->details.is_open) {
        if (draw_details_hidden_lines(top) > 0)
            draw_hint(pen, glyphs->up_down, "more");
        return;
    }
    draw_hint(pen, "a", top->by_app ? "processes" : "apps");
    draw_hint(pen, "s", "sort");
    draw_hint(pen, "/", "filter");
    if (!top->by_app)
        draw_hint(pen, "Enter", "details");
    draw_hint(pen, "i", format_text("every %s", format_duration(top->refresh_ms / 1e3).text).text);
}

static void draw_keys(const Top *top) {
    static const char last_hints[] = " ? help  q quit";
    Pen pen = pen_at(&top->screen, top->screen.lines - 1, 1);
    if (top->shows_help) {
        pen_write(&pen, INK_FAINT, "Any key closes this.");
    } else if (top->edits_filter) {
        pen_write(&pen, INK_BOLD, "Filter: ");
        pen_write(&pen, INK_PLAIN, top->filter);
        pen_write(&pen, INK_REVERSE, " ");
        pen.column += 2;
        draw_hint(&pen, "Enter", "keep");
        draw_hint(&pen, "Esc", "clear");
    } else if (top->notice.text[0]) {
        pen_write(&pen, INK_POWER, top->notice.text);
    } else {
        Pen last = pen_at(&top->screen, pen.line, pen.end - (int)sizeof last_hints + 1);
        pen.end = last.column - 1;
        draw_hint(&last, "?", "help");
        draw_hint(&last, "q", "quit");
        if (top->link == LINK_UP)
            draw_hints(top, &pen);
    }
}

static void draw_absence(const Top *top) {
    static const char *const texts[][2] = {
        [LINK_WAITING] = {"Waiting for the first sample.", ""},
        [LINK_SILENT] = {"The daemon has stopped sending samples.",
                         "This goes on by itself when they come again."},
        [LINK_GONE] = {"The daemon has gone, and its history with it.",
                       "This goes on by itself when it is back."},
    };
    for (int i = 0; i < 2; i++) {
        const char *text = texts[top->link][i];
        Pen pen = pen_at(&top->screen, top->screen.lines / 2 - 1 + i,
                         (top->screen.columns - terminal_text_width(text)) / 2);
        pen_write(&pen, i == 0 ? INK_BOLD : INK_FAINT, text);
    }
}

static void draw_body(const Top *top) {
    draw_facts(top);
    draw_charts(top);
    if (top->details.is_open) {
        draw_details(top);
        return;
    }
    draw_table(top);
    if (top->by_app)
        draw_energy(top);
}

void draw_screen(const Top *top) {
    screen_erase();
    if (top_fits(top)) {
        draw_title(top);
        if (top->shows_help)
            draw_help(&top->screen);
        else if (top->link == LINK_UP)
            draw_body(top);
        else
            draw_absence(top);
        draw_keys(top);
    } else {
        Pen pen = pen_at(&top->screen, 0, 0);
        pen_print(&pen, INK_BOLD, "Needs %dx%d, has %dx%d.", LEAST_COLUMNS, LEAST_LINES,
                  top->screen.columns, top->screen.lines);
        pen = pen_at(&top->screen, 1, 0);
        pen_write(&pen, INK_PLAIN, "Enlarge the window, or q to quit.");
    }
    screen_show();
}
