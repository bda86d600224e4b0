#include "client/top/keys.h"

#include <string.h>

#include "client/top/details.h"
#include "client/top/draw.h"
#include "client/top/layout.h"

constexpr int FAR_STEPS = 10;

static void unselect(Top *top) {
    top->selected = -1;
    top->scroll = 0;
}

static void edit_filter(Top *top, int press) {
    size_t length = strlen(top->filter);
    if (press == PRESS_ENTER || press == PRESS_ESCAPE)
        top->edits_filter = false;
    if (press == PRESS_ESCAPE || press == PRESS_CLEAR_LINE) {
        length = 0;
    } else if (press == PRESS_BACKSPACE) {
        length -= length > 0;
        while (length > 0 && (top->filter[length] & 0xC0) == 0x80)
            length--; /* back to the first byte of the character */
    } else if (press >= ' ' && press < PRESS_LEFT && length + 1 < sizeof top->filter) {
        top->filter[length++] = (char)press;
    }
    top->filter[length] = '\0';
    unselect(top);
}

static int within(int value, int low, int high) {
    return value > high ? high : value < low ? low : value;
}

static void move_down(Top *top, int rows) {
    int last = (int)top->listing.rows.count - 1;
    if (top->details.is_open)
        top->details.scroll = within(top->details.scroll + rows, 0, draw_details_hidden_lines(top));
    else if (last >= 0)
        top->selected = within(top->selected + rows, 0, last);
}

static void sort_by_next(Top *top, int direction) {
    int id = (int)layout_sorted_column(top);
    do
        id = (id + direction + COLUMN_COUNT) % COLUMN_COUNT;
    while (!layout_offers(top, (ColumnId)id));
    top->sorts[top->by_app] = (ColumnId)id;
    unselect(top);
}

static void open_details(Top *top) {
    size_t index = top->selected < 0 ? 0 : (size_t)top->selected;
    if (index >= top->listing.rows.count)
        return;
    const Row *row = &top->listing.rows.items[index];
    if (row->pid == NO_PID)
        top->notice = format_text("Only a process has details.");
    else
        details_open(&top->details, row);
}

static void step_out(Top *top) {
    if (top->details.is_open)
        details_close(&top->details);
    else if (top->timeline.in_past)
        timeline_go_to_present(&top->timeline);
    else if (top->filter[0])
        top->filter[0] = '\0';
    else
        unselect(top);
}

static void slow_down(Top *top) {
    static const int choices_ms[] = {1000, 2000, 5000, 10000};
    size_t next = 0;
    while (next < COUNT_OF(choices_ms) && choices_ms[next] <= top->refresh_ms)
        next++;
    top->refresh_ms = choices_ms[next % COUNT_OF(choices_ms)];
    top->notice = format_text("Refreshing every %d s.", top->refresh_ms / 1000);
}

static void obey_in_time(Top *top, int press) {
    Timeline *timeline = &top->timeline;
    double step_s = timeline->grid.step_s;
    if (press == PRESS_LEFT || press == PRESS_RIGHT)
        timeline_move(timeline, press == PRESS_LEFT ? -1 : 1);
    else if (press == PRESS_FAR_LEFT || press == PRESS_FAR_RIGHT)
        timeline_move(timeline, press == PRESS_FAR_LEFT ? -FAR_STEPS : FAR_STEPS);
    else if (press == PRESS_HOME)
        timeline_go_to_oldest(timeline);
    else if (press == PRESS_END || (press == ' ' && timeline->in_past))
        timeline_go_to_present(timeline);
    else if (press == ' ')
        timeline_move(timeline, -1);
    else if (press == '+' && !timeline_zoom_in(timeline))
        top->notice = format_text("No steps finer than %s are held for this span.",
                                  format_duration(step_s).text);
    else if (press == '-' && !timeline_zoom_out(timeline))
        top->notice = format_text("The history reaches back a week at most.");
    if (press != '-' && timeline->grid.step_s > step_s)
        top->notice = format_text("Zoomed out: this far back, the history is coarser.");
}

static void obey_in_table(Top *top, int press) {
    if (press == PRESS_ENTER) {
        open_details(top);
    } else if (press == 's' || press == 'S') {
        sort_by_next(top, press == 's' ? 1 : -1);
    } else if (press == '/') {
        top->edits_filter = true;
    } else if (press == 'a') {
        top->by_app = !top->by_app;
        top->listing.rows.count = 0;
        unselect(top);
    }
}

static int plain_meaning(int press) {
    static const int synonyms[][2] = {
        {'h', PRESS_LEFT},
        {'l', PRESS_RIGHT},
        {'H', PRESS_FAR_LEFT},
        {'L', PRESS_FAR_RIGHT},
        {'k', PRESS_UP},
        {'j', PRESS_DOWN},
        {'g', PRESS_HOME},
        {'G', PRESS_END},
        {'=', '+'},
        {'_', '-'},
        {'Q', 'q'},
    };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (press == synonyms[i][0])
            return synonyms[i][1];
    return press;
}

static void obey_with_data(Top *top, int press) {
    int page = top->layout.row_count;
    if (press == PRESS_UP || press == PRESS_DOWN)
        move_down(top, press == PRESS_UP ? -1 : 1);
    else if (press == PRESS_PAGE_UP || press == PRESS_PAGE_DOWN)
        move_down(top, press == PRESS_PAGE_UP ? -page : page);
    else if (press == PRESS_ESCAPE || (press == PRESS_ENTER && top->details.is_open))
        step_out(top);
    else if (!top->details.is_open)
        obey_in_table(top, press);
    obey_in_time(top, press);
}

bool keys_obey(Top *top, int press) {
    if (press == PRESS_OTHER || press == PRESS_REDRAW)
        return true;
    top->notice.text[0] = '\0';
    if (!top_fits(top))
        return plain_meaning(press) != 'q';
    if (top->edits_filter) {
        edit_filter(top, press);
        return true;
    }
    press = plain_meaning(press);
    if (top->shows_help || press == '?')
        top->shows_help = !top->shows_help;
    else if (press == 'q')
        return false;
    else if (press == 'i')
        slow_down(top);
    else if (top->link == LINK_UP)
        obey_with_data(top, press);
    return true;
}
