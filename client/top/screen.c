#include "client/top/screen.h"

#include <curses.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "client/top/terminfo.h"

static const Glyphs unicode_glyphs = {
    .bars = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    .asleep = "░",
    .unknown = "·",
    .cursor = "│",
    .pointer = "▲",
    .rule = "─",
    .tick = "┴",
    .meter = "━",
    .live = "●",
    .sorted = "▼",
    .arrow = "→",
    .exited = "†",
    .left_right = "←→",
    .up_down = "↑↓",
};

static const Glyphs ascii_glyphs = {
    .bars = {" ", "_", "_", "-", "-", "=", "=", "#", "#"},
    .asleep = "z",
    .unknown = "?",
    .cursor = "|",
    .pointer = "^",
    .rule = "-",
    .tick = "+",
    .meter = "=",
    .live = "*",
    .sorted = "*",
    .arrow = "to",
    .exited = "+",
    .left_right = "Left/Right",
    .up_down = "Up/Down",
};

static void choose_inks(Screen *screen) {
    /* Middle tones, which can be read on white and on black. The background is the user's. */
    static const short colours[INK_COUNT][2] = {
        [INK_FAINT] = {244, -1},
        [INK_ALERT] = {196, COLOR_RED},
        [INK_GPU] = {35, COLOR_GREEN},
        [INK_POWER] = {172, COLOR_YELLOW},
        [INK_CLOCK] = {32, COLOR_CYAN},
        [INK_HEAT] = {168, COLOR_RED},
        [INK_MEMORY] = {98, COLOR_MAGENTA},
        [INK_CPU] = {37, COLOR_CYAN},
    };
    screen->coloured = screen->terminal.styled && has_colors() && start_color() == OK &&
                       use_default_colors() == OK;
    bool has_tones = screen->coloured && COLORS >= 256;
    for (int ink = INK_FAINT; screen->coloured && ink < INK_COUNT; ink++) {
        init_pair((short)ink, colours[ink][has_tones ? 0 : 1], -1);
        screen->attributes[ink] = (unsigned long)COLOR_PAIR(ink);
    }
    if (!has_tones)
        screen->attributes[INK_FAINT] = A_DIM;
    screen->attributes[INK_ALERT] |= A_BOLD;
}

static void restore_and_die(int signal_number) {
    endwin();
    raise(signal_number);
}

bool screen_open(Screen *screen, Problem *problem) {
    *screen = (Screen){.terminal = terminal_of(stdout)};
    screen->glyphs = screen->terminal.utf8 ? &unicode_glyphs : &ascii_glyphs;
    /* These two would pin the size for good. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    setenv("ESCDELAY", "50", 0);
    if (!terminfo_choose(problem))
        return false;
    screen->handle = newterm(nullptr, stdout, stdin);
    if (!screen->handle)
        return problem_set(problem, "cannot use this terminal");
    terminfo_mend();

    struct sigaction restoring = {.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    sigemptyset(&restoring.sa_mask);
    sigaction(SIGQUIT, &restoring, nullptr);
    sigaction(SIGABRT, &restoring, nullptr);

    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    curs_set(0);
    choose_inks(screen);
    getmaxyx(stdscr, screen->lines, screen->columns);
    return true;
}

void screen_close(Screen *screen) {
    if (screen->handle)
        endwin();
    screen->handle = nullptr;
}

/* ncurses 5.7 notices a resize only in a getch that waits, which ours never does. */
static bool follow_size(Screen *screen) {
    struct winsize size = {};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    if (!size.ws_row || !size.ws_col ||
        (size.ws_row == screen->lines && size.ws_col == screen->columns) ||
        resizeterm(size.ws_row, size.ws_col) == ERR)
        return false;
    screen->lines = size.ws_row;
    screen->columns = size.ws_col;
    clearok(curscr, TRUE);
    return true;
}

/* The rest of a key that terminfo does not know, whose last letter must not pass for a command.
 * Arrows come this way just after Ctrl-Z and `fg`, until ncurses has set the keypad's mode again.
 */
static int read_unknown_key() {
    static const int arrows[] = {PRESS_UP, PRESS_DOWN, PRESS_RIGHT, PRESS_LEFT};
    int next = getch();
    if (next >= 'A' && next <= 'D')
        return arrows[next - 'A'];
    while (next != ERR && next < '@')
        next = getch();
    return PRESS_OTHER;
}

int screen_read_key(Screen *screen) {
    static const int presses[][2] = {
        {ERR, PRESS_NONE},
        {'\n', PRESS_ENTER},
        {KEY_ENTER, PRESS_ENTER},
        {'\b', PRESS_BACKSPACE},
        {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
        {KEY_SLEFT, PRESS_FAR_LEFT},
        {KEY_SRIGHT, PRESS_FAR_RIGHT},
        {KEY_UP, PRESS_UP},
        {KEY_DOWN, PRESS_DOWN},
        {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},
        {KEY_END, PRESS_END},
    };
    if (follow_size(screen))
        return PRESS_OTHER;
    int key = getch();
    getmaxyx(stdscr, screen->lines, screen->columns);
    if (key == PRESS_REDRAW)
        clearok(curscr, TRUE);
    int next = key == PRESS_ESCAPE ? getch() : ERR;
    if (next == '[' || next == 'O')
        return read_unknown_key();
    if (next != ERR)
        ungetch(next);
    for (size_t i = 0; i < COUNT_OF(presses); i++)
        if (key == presses[i][0])
            return presses[i][1];
    return key < PRESS_LEFT ? key : PRESS_OTHER;
}

void screen_erase() {
    erase();
}

void screen_show() {
    refresh();
}

Pen pen_at(const Screen *screen, int line, int column) {
    return (Pen){.screen = screen, .line = line, .column = column, .end = screen->columns};
}

static void put(const Pen *pen, unsigned ink, const char *safe_text) {
    ink = pen->extra_ink & INK_REVERSE ? pen->extra_ink : ink | pen->extra_ink;
    unsigned long attributes = pen->screen->attributes[ink % INK_BOLD] |
                               (ink & INK_BOLD ? A_BOLD : 0) | (ink & INK_REVERSE ? A_REVERSE : 0);
    (void)attrset((int)attributes);
    mvaddstr(pen->line, pen->column, safe_text);
}

/* Takes out what ncurses and the terminal would give different widths, which shifts the line. */
static void keep_plain_characters(char *text) {
    char *kept = text;
    mbstate_t state = {};
    wchar_t character;
    for (size_t left = strlen(text), size; left; text += size, left -= size) {
        size = mbrtowc(&character, text, left, &state);
        if (size > left)
            break;
        if (!iswprint((wint_t)character) || wcwidth(character) < 0) {
            *kept++ = '?';
        } else if (character != 0x200D && character != 0xFE0F) { /* They merge or widen emoji. */
            memmove(kept, text, size);
            kept += size;
        }
    }
    *kept = '\0';
}

static char *fit(const Pen *pen, const char *text) {
    char *safe = terminal_fit_text(&pen->screen->terminal, text, pen->end - pen->column);
    keep_plain_characters(safe);
    return safe;
}

void pen_write(Pen *pen, unsigned ink, const char *text) {
    char *safe = fit(pen, text);
    put(pen, ink, safe);
    pen->column += terminal_text_width(safe);
    free(safe);
}

void pen_print(Pen *pen, unsigned ink, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_write(pen, ink, text);
}

void pen_write_right(Pen *pen, unsigned ink, const char *text) {
    char *safe = fit(pen, text);
    Pen right = *pen;
    right.column = pen->end -= terminal_text_width(safe);
    put(&right, ink, safe);
    free(safe);
}

void pen_glyph(Pen *pen, unsigned ink, const char *glyph) {
    if (pen->column >= pen->end)
        return;
    if (glyph[0] != ' ' || pen->extra_ink)
        put(pen, ink, glyph);
    pen->column++;
}

bool pen_fits(const Pen *pen, const char *text) {
    return pen->column + terminal_text_width(text) <= pen->end;
}

Pen pen_split(Pen *pen, int width) {
    Pen part = *pen;
    part.end = pen->column = pen->column + width < pen->end ? pen->column + width : pen->end;
    return part;
}
