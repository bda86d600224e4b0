#include "common/moment.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "common/duration.h"
#include "common/text.h"
#include "common/units.h"

constexpr int MAX_TEXT_BYTES = 128;
constexpr int MINUTE_S = 60;
constexpr int HOUR_S = 3600;
constexpr int DAY_S = 86400;

static const char DIGITS[] = "0123456789";
static const double FIRST_UNIX_TIME_S = 1e8;       /* 1973; a smaller bare number is a duration */
static const double LAST_TIME_S = 253'402'300'799; /* the end of the year 9999 */

/* A "face" is what a clock and calendar show, counted in seconds as if their zone were UTC. */
typedef struct {
    time_t of_day_s;
    double fraction_s;
    bool zoned;
    time_t offset_s; /* east of UTC, if zoned */
} ClockTime;

static bool take_number(const char **cursor, size_t fewest_digits, size_t most_digits, int *value) {
    size_t count = 0;
    for (*value = 0; count < most_digits && isdigit((unsigned char)(*cursor)[count]); count++)
        *value = *value * 10 + ((*cursor)[count] - '0');
    *cursor += count;
    return count >= fewest_digits;
}

static double take_fraction(const char **cursor) {
    size_t count = **cursor == '.' || **cursor == ',' ? strspn(*cursor + 1, DIGITS) : 0;
    double fraction = 0;
    for (size_t i = count; i > 0; i--)
        fraction = (fraction + ((*cursor)[i] - '0')) / 10;
    *cursor += count ? count + 1 : 0;
    return fraction;
}

/* 2027-01-04, 2027/1/4 or 20270104. */
static bool take_date(const char **cursor, time_t *midnight_face) {
    const char *at = *cursor;
    int year, month, day;
    if (!take_number(&at, 4, 4, &year))
        return false;
    const char *mark = *at == '-' ? "-" : *at == '/' ? "/" : "";
    size_t fewest = *mark ? 1 : 2;
    if (!text_skip(&at, mark) || !take_number(&at, fewest, 2, &month) || !text_skip(&at, mark) ||
        !take_number(&at, fewest, 2, &day) || isdigit((unsigned char)*at) || year < 1970)
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *midnight_face = timegm(&date);
    if (date.tm_mon != month - 1 || date.tm_mday != day)
        return false; /* timegm turned 30 February into a day of March */
    *cursor = at;
    return true;
}

static bool take_zone(const char **cursor, ClockTime *clock) {
    text_skip(cursor, " ");
    if (text_skip(cursor, "z")) {
        clock->zoned = true;
        return true;
    }
    clock->zoned = text_skip(cursor, "utc") || text_skip(cursor, "gmt");
    bool west = text_skip(cursor, "-");
    if (!west && !text_skip(cursor, "+"))
        return true;
    int hours, minutes = 0;
    if (!take_number(cursor, 1, 2, &hours))
        return false;
    if ((text_skip(cursor, ":") || **cursor) && !take_number(cursor, 2, 2, &minutes))
        return false;
    clock->zoned = true;
    clock->offset_s = (time_t)(west ? -1 : 1) * (hours * HOUR_S + minutes * MINUTE_S);
    return hours <= 14 && minutes < 60;
}

/* Turns the hour of "2pm" into 14. Fails on "14pm". */
static bool take_half_of_day(const char **cursor, int *hour, bool *found) {
    text_skip(cursor, " ");
    bool morning = text_skip(cursor, "am") || text_skip(cursor, "a.m.");
    *found = morning || text_skip(cursor, "pm") || text_skip(cursor, "p.m.");
    if (!*found)
        return true;
    bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (morning ? 0 : 12);
    return valid;
}

/* 2:00, 02:00:30.5 or 2pm; after a date also 02, 0200 and 020030. */
static bool take_time_of_day(const char **cursor, bool after_date, ClockTime *clock) {
    int hour, minute = 0, second = 0;
    bool packed = after_date && strspn(*cursor, DIGITS) >= 4;
    if (!take_number(cursor, 1, 2, &hour))
        return false;
    bool has_minute = packed || text_skip(cursor, ":");
    if (has_minute && !take_number(cursor, 2, 2, &minute))
        return false;
    if (packed ? isdigit((unsigned char)**cursor) : text_skip(cursor, ":")) {
        if (!take_number(cursor, 2, 2, &second))
            return false;
        clock->fraction_s = take_fraction(cursor);
    }
    bool twelve_hour;
    if (!take_half_of_day(cursor, &hour, &twelve_hour))
        return false;
    clock->of_day_s = hour * HOUR_S + minute * MINUTE_S + second;
    return (has_minute || twelve_hour || after_date) && minute < 60 && second < 60 &&
           (double)clock->of_day_s + clock->fraction_s <= DAY_S;
}

static bool parse_clock(const char *text, bool after_date, ClockTime *clock) {
    if (text_skip(&text, "noon"))
        clock->of_day_s = DAY_S / 2;
    else if (!text_skip(&text, "midnight") && !take_time_of_day(&text, after_date, clock))
        return false;
    return take_zone(&text, clock) && !*text;
}

static time_t face_at(time_t moment, const ClockTime *clock) {
    struct tm local;
    if (clock->zoned)
        return moment + clock->offset_s;
    return localtime_r(&moment, &local) ? moment + local.tm_gmtoff : moment;
}

/* The first and last moments at which the clock shows `face`. They differ in the hour that repeats
 * when clocks go back. mktime would choose between them as it pleases. */
static void find_face(time_t face, const ClockTime *clock, time_t *first, time_t *last) {
    time_t by_old_offset = face - (face_at(face - DAY_S, clock) - (face - DAY_S));
    time_t by_new_offset = face - (face_at(face + DAY_S, clock) - (face + DAY_S));
    bool old_holds = face_at(by_old_offset, clock) == face;
    bool new_holds = face_at(by_new_offset, clock) == face;
    if (old_holds || new_holds) {
        *first = old_holds ? by_old_offset : by_new_offset;
        *last = new_holds ? by_new_offset : by_old_offset;
        return;
    }
    time_t before_jump = by_new_offset, after_jump = by_old_offset;
    while (after_jump - before_jump > 1) {
        time_t middle = before_jump + (after_jump - before_jump) / 2;
        *(face_at(middle, clock) < face ? &before_jump : &after_jump) = middle;
    }
    *first = *last = after_jump;
}

static time_t today_face(double now_s, const ClockTime *clock) {
    time_t face = face_at((time_t)now_s, clock);
    return face - (face % DAY_S + DAY_S) % DAY_S;
}

static double latest_past(const ClockTime *clock, double now_s) {
    /* From tomorrow, because clocks that go back at midnight return to the day before. */
    for (time_t day = today_face(now_s, clock) + DAY_S;; day -= DAY_S) {
        time_t first, last;
        find_face(day + clock->of_day_s, clock, &first, &last);
        if ((double)last + clock->fraction_s <= now_s)
            return (double)last + clock->fraction_s;
        if ((double)first + clock->fraction_s <= now_s)
            return (double)first + clock->fraction_s;
    }
}

static bool parse_calendar(const char *text, double now_s, double *moment_s) {
    ClockTime clock = {};
    time_t day = 0;
    bool yesterday = text_skip(&text, "yesterday");
    bool relative = yesterday || text_skip(&text, "today");
    if (!relative && !take_date(&text, &day)) {
        if (!parse_clock(text, false, &clock))
            return false;
        *moment_s = latest_past(&clock, now_s);
        return true;
    }
    if (*text) {
        bool parted = text_skip(&text, "t") || text_skip(&text, " at ") || text_skip(&text, ", ") ||
                      text_skip(&text, " ");
        if (!parted || !parse_clock(text, true, &clock))
            return false;
    }
    if (relative)
        day = today_face(now_s, &clock) - (yesterday ? DAY_S : 0);
    time_t first, last;
    find_face(day + clock.of_day_s, &clock, &first, &last);
    *moment_s = (double)first + clock.fraction_s;
    return true;
}

static bool parse_unix_time(const char *text, double *moment_s) {
    bool marked = text_skip(&text, "@");
    if (!isdigit((unsigned char)*text))
        return false;
    double seconds = 0;
    for (; isdigit((unsigned char)*text); text++)
        seconds = seconds * 10 + (*text - '0');
    seconds += take_fraction(&text);
    if (*text || (!marked && seconds < FIRST_UNIX_TIME_S) || seconds > LAST_TIME_S)
        return false;
    *moment_s = seconds;
    return true;
}

/* 2h, 2h ago, -2h or now-2h. Cuts `text` short. */
static bool parse_age(char *text, double now_s, double *moment_s) {
    size_t length = strlen(text);
    if (length == 8 && strspn(text, DIGITS) == 8)
        return false; /* a date that does not exist */
    const char *at = text;
    if (length > 4 && strcmp(text + length - 4, " ago") == 0)
        text[length - 4] = '\0';
    else if (!text_skip(&at, "now-") && !text_skip(&at, "now -"))
        text_skip(&at, "-");
    uint64_t age_ns = 0;
    if (strcmp(text, "now") != 0 && !duration_parse(at, &age_ns))
        return false;
    *moment_s = now_s - from_nano(age_ns);
    return true;
}

bool moment_parse(const char *text, double now_s, double *moment_s) {
    char tidy[MAX_TEXT_BYTES];
    if (!(fabs(now_s) <= LAST_TIME_S) || !text_tidy(tidy, sizeof tidy, text))
        return false;
    tzset(); /* a laptop changes zone while the daemon runs */
    return parse_unix_time(tidy, moment_s) || parse_calendar(tidy, now_s, moment_s) ||
           parse_age(tidy, now_s, moment_s);
}
