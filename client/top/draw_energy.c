/* Where the battery went, from the top down: the charge, the machine, the apps and the rest. */
#include <string.h>

#include "client/report/report.h"
#include "client/show/field.h"
#include "client/top/draw.h"
#include "client/top/fetch.h"
#include "client/top/layout.h"

constexpr int SHARE_WIDTH = 5;

Formatted draw_energy_text(const Top *top, double energy_j) {
    return format_energy(energy_j, top->whole.whole > 0 ? top->whole.whole : energy_j);
}

void draw_energy_share(const Top *top, Pen *pen, unsigned ink, double energy_j) {
    double share = energy_j / top->whole.whole;
    if (!isfinite(share))
        return;
    Pen figure = pen_split(pen, SHARE_WIDTH);
    pen_write_right(&figure, share > 0 ? INK_PLAIN : INK_FAINT,
                    format_value(UNIT_PERCENT, 100 * share).text);
    pen->column++;
    for (long left = lround(fmin(share, 1) * (pen->end - pen->column)); left > 0; left--)
        pen_glyph(pen, ink, top->screen.glyphs->meter);
}

static void draw_charge(const Top *top, Pen *pen) {
    const json_t *battery = json_object_get(top->energy, "battery");
    double from = field_number(battery, "from_percent");
    double to = field_number(battery, "to_percent");
    if (isnan(from - to))
        return;
    pen_write(pen, INK_FAINT, "  battery ");
    pen_print(pen, INK_BOLD, "%s %.0f%%", to > from ? "gained" : "lost",
              fabs(round(from) - round(to)));
    pen_print(pen, INK_FAINT, " (%.0f %s %.0f)", round(from), top->screen.glyphs->arrow, round(to));
}

static void draw_machine(const Top *top, Pen *pen) {
    double energy_j = field_number(json_object_get(top->energy, "totals"), "system_energy_j");
    double measured_s = field_number(json_object_get(top->energy, "measured_s"), "system_energy_j");
    pen_write(pen, INK_FAINT, "  whole machine ");
    pen_write(pen, isnan(energy_j) ? INK_FAINT : INK_BOLD,
              isnan(energy_j) ? "unknown" : format_value(UNIT_JOULES, energy_j).text);
    if (isnan(energy_j) || !(measured_s > 0))
        return;
    if (report_falls_short(measured_s, field_number(top->energy, "covered_s")))
        pen_print(pen, INK_ALERT, " in %s", format_duration(measured_s).text);
    Formatted mean = format_text(", mean %s", format_value(UNIT_WATTS, energy_j / measured_s).text);
    if (pen_fits(pen, mean.text))
        pen_write(pen, INK_FAINT, mean.text);
}

static void draw_totals(const Top *top) {
    Pen pen = pen_at(&top->screen, top->layout.lower_line, 1);
    double to_s = field_number(top->energy, "to");
    if (isnan(to_s)) {
        pen_write(&pen, INK_PLAIN, "No sample was taken in this span.");
        return;
    }
    Formatted span = format_duration(round(to_s - field_number(top->energy, "from")));
    if (top->timeline.in_past)
        pen_print(&pen, INK_BOLD, "%s to the cursor", span.text);
    else
        pen_print(&pen, INK_BOLD, "Last %s", span.text);
    draw_charge(top, &pen);
    draw_machine(top, &pen);
}

static bool has_scope(const Top *top, const char *scope) {
    return strcmp(field_text_or(top->energy, "scope", ""), scope) == 0;
}

static void draw_rest(const Top *top, int line) {
    const Layout *layout = &top->layout;
    if (top->whole.kind == WHOLE_LISTED || !layout->widths[COLUMN_ENERGY])
        return;
    double rest_j = fmax(top->whole.whole - top->whole.listed, 0);
    double other_j = report_amount(json_object_get(top->energy, "other"), ACCOUNT_ENERGY);
    Pen pen = pen_at(&top->screen, line, 1);
    Pen label = pen_split(&pen, layout_graph_column(top) - 3);
    pen_write_right(&label, INK_PLAIN, draw_energy_text(top, rest_j).text);
    pen_write(&label, INK_PLAIN, "The rest");
    pen_write(&label, INK_FAINT,
              top->whole.kind != WHOLE_MACHINE  ? " of the GPU and CPU"
              : report_misses_apps(top->energy) ? " (unlisted apps, display and so on)"
                                                : " (display and so on)");
    Formatted other =
        format_text(", besides %s of other apps", draw_energy_text(top, other_j).text);
    if (other_j > 0 && pen_fits(&label, other.text))
        pen_write(&label, INK_FAINT, other.text);
    pen.column += 2;
    draw_energy_share(top, &pen, INK_FAINT, rest_j);
}

static void draw_reach(const Top *top, int line) {
    Pen pen = pen_at(&top->screen, line, 1);
    double apps_s = field_number(top->energy, "apps_measured_s");
    double covered_s = field_number(top->energy, "covered_s");
    if (!top->layout.widths[COLUMN_ENERGY])
        pen_write(&pen, INK_FAINT, "No app's energy could be measured here.");
    else if (has_scope(top, "gpu"))
        pen_write(&pen, INK_POWER,
                  "Only apps with a GPU client are listed: a build or a backup is missing.");
    else if (has_scope(top, "all"))
        pen_write(&pen, INK_FAINT,
                  "Every process that lived long enough to be sampled is counted.");
    else if (report_falls_short(apps_s, covered_s))
        pen_print(&pen, report_misses_apps(top->energy) ? INK_POWER : INK_FAINT,
                  "Every app is counted for %s of the %s: all are read once a minute.",
                  format_duration(round(apps_s)).text, format_duration(round(covered_s)).text);
    else
        pen_write(&pen, INK_FAINT, "Every app is counted, the system's included.");
}

void draw_energy(const Top *top) {
    const Layout *layout = &top->layout;
    int count = top->listing.count > 0 ? top->listing.count : 1;
    int line = layout->rows_line + (count < layout->row_count ? count : layout->row_count);
    draw_totals(top);
    draw_rest(top, line);
    draw_reach(top, line + 1);
}
