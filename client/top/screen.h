/* The terminal, through only those calls that the ncurses 5.7 of macOS has. */
#pragma once

#include "client/show/terminal.h"
#include "common/problem.h"

typedef enum {
    INK_PLAIN,
    INK_FAINT,
    INK_ALERT,
    INK_GPU,
    INK_POWER,
    INK_CLOCK,
    INK_HEAT,
    INK_MEMORY,
    INK_CPU,
    INK_COUNT,
    /* To add to any of them: */
    INK_BOLD = 16,
    INK_REVERSE = 32,
} Ink;

constexpr int EIGHTHS = 8;

typedef struct {
    const char *bars[EIGHTHS + 1]; /* by height */
    const char *asleep, *unknown, *cursor, *pointer, *rule, *tick, *meter, *live, *sorted, *arrow;
    const char *exited, *left_right, *up_down;
} Glyphs;

typedef struct {
    void *handle;
    Terminal terminal;
    const Glyphs *glyphs;
    bool coloured;
    unsigned long attributes[INK_COUNT];
    int lines, columns;
} Screen;

/* Bytes stand for themselves. */
enum {
    PRESS_NONE = -1,
    PRESS_ENTER = '\r',
    PRESS_REDRAW = '\f',
    PRESS_CLEAR_LINE = 21,
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_LEFT = 256,
    PRESS_RIGHT,
    PRESS_FAR_LEFT,
    PRESS_FAR_RIGHT,
    PRESS_UP,
    PRESS_DOWN,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_OTHER, /* a resize too */
};

/* Call waiting_catch_interrupts first, or ncurses takes those signals. */
bool screen_open(Screen *screen, Problem *problem);
void screen_close(Screen *screen);
/* Does not wait. Updates the screen's size. */
int screen_read_key(Screen *screen);
void screen_erase();
void screen_show();

/* Writes from left to right, and never past column `end`. All text may be anybody's. */
typedef struct {
    const Screen *screen;
    int line, column, end;
    unsigned extra_ink; /* with INK_REVERSE, it drops the colours */
} Pen;

Pen pen_at(const Screen *screen, int line, int column);
void pen_write(Pen *pen, unsigned ink, const char *text);
[[gnu::format(printf, 3, 4)]]
void pen_print(Pen *pen, unsigned ink, const char *format, ...);
/* Against the right edge, which then moves to the text's start. */
void pen_write_right(Pen *pen, unsigned ink, const char *text);
/* One column wide, and one of ours. */
void pen_glyph(Pen *pen, unsigned ink, const char *glyph);
bool pen_fits(const Pen *pen, const char *text);
/* A pen for the next `width` columns, which this one skips. */
Pen pen_split(Pen *pen, int width);
