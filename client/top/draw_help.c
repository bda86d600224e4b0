#include "client/top/draw.h"

constexpr int KEYS_WIDTH = 20;

static void draw_entry(const Screen *screen, int line, unsigned ink, const char *keys,
                       const char *meaning) {
    Pen pen = pen_at(screen, line, 2);
    Pen cell = pen_split(&pen, KEYS_WIDTH);
    pen_write(&cell, ink, keys);
    pen_write(&pen, INK_PLAIN, meaning);
}

void draw_help(const Screen *screen) {
    static const char *const keys[][2] = {
        {"Left Right  h l", "Move the cursor through time; the table follows"},
        {"with Shift  H L", "Ten columns at once"},
        {"Home End    g G", "To the oldest sample; back to the present"},
        {"Space", "Hold this moment, or go back to the present"},
        {"+ -", "Zoom in and out, from seconds to the week"},
        {"Up Down     k j", "Choose a row; PgUp and PgDn go by the page"},
        {"Enter", "The charts and counters of that process"},
        {"s S", "Sort by the next or the previous column"},
        {"/", "Filter by name or script"},
        {"a", "Group by app: energy, from the left edge to the cursor"},
        {"i", "Refresh every 1, 2, 5 or 10 seconds"},
        {"Esc  q", "Step back out; quit"},
    };
    const Glyphs *glyphs = screen->glyphs;
    int line = 2;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        draw_entry(screen, line++, INK_BOLD, keys[i][0], keys[i][1]);
    line++;
    draw_entry(screen, line++, INK_FAINT, format_text("%s in a chart", glyphs->unknown).text,
               "Unknown, as is - in the table; never shown as zero");
    draw_entry(screen, line++, INK_FAINT, format_text("%s in a chart", glyphs->asleep).text,
               "The machine was asleep");
    draw_entry(screen, line++, INK_ALERT, "T  !", "The GPU was throttled; the driver reset it");
    draw_entry(screen, line++, INK_PLAIN, "GPU W", "A share of the GPU's power: an estimate");
    draw_entry(screen, line++, INK_PLAIN, "MEMORY", "The footprint, without files that are mapped");
    draw_entry(screen, line++, INK_MEMORY | INK_BOLD, "RESIDENT",
               "All pages in RAM, a model's mapped weights too");
    draw_entry(screen, line++, INK_HEAT, format_text("%s after a name", glyphs->exited).text,
               "It has exited since");
    draw_entry(screen, line, INK_PLAIN, "+ after energy", "A part of it is unknown");
}
