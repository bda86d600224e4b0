#include <math.h>
#include <time.h>

#include "common/moment.h"
#include "tests/support/support.h"

TestSuite(moment, .timeout = 120);

/* Rules, so that no zone database is needed. */
#define NEW_YORK "EST5EDT,M3.2.0,M11.1.0"
#define LORD_HOWE "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"
#define HAVANA "CST5CDT,M3.2.0/0,M11.1.0/1"

static void move_to(const char *zone) {
    setenv("TZ", zone, 1);
    tzset();
}

static double utc(int month, int day, int hour, int minute) {
    struct tm time = {
        .tm_year = 130, .tm_mon = month - 1, .tm_mday = day, .tm_hour = hour, .tm_min = minute};
    return (double)timegm(&time);
}

static void expect_moment(const char *text, double now_s, double wanted_s) {
    double moment_s = NAN;
    if (!moment_parse(text, now_s, &moment_s) || fabs(moment_s - wanted_s) > 1e-6)
        cr_expect_fail("\"%s\" at %.0f gave %.3f, not %.3f", text, now_s, moment_s, wanted_s);
}

Test(moment, every_spelling_of_two_hours_ago) {
    move_to(NEW_YORK);
    double wanted_s = utc(1, 15, 19, 0);
    for (Args text =
             ARGS("2h", "2 hours", "2h ago", "2 Hours Ago", "-2h", "now-2h", "7200", "14:00",
                  "14:00:00", "2pm", "2 PM", "2:00\u202FPM", "2 p.m.", "today 14:00",
                  "today at 2pm", "19:00Z", "19:00 UTC", "2030-01-15T14:00", "2030-01-15 14:00:00",
                  "2030-1-15 2pm", "2030/01/15, 14:00", "2030-01-15T14", "2030-01-15t19:00:00z",
                  "2030-01-15T19:00:00.000Z", "2030-01-16T00:30+05:30", "2030-01-15 14:00:00 -0500",
                  "2030-01-15T11:00-08", "20300115T190000Z", "1894734000", "@1894734000",
                  "\uFEFF 14:00\r\n");
         *text; text++)
        expect_moment(*text, wanted_s + 7200, wanted_s);
}

Test(moment, days_and_fractions) {
    move_to(NEW_YORK);
    double now_s = utc(1, 15, 3, 0); /* still the 14th there */
    expect_moment("now", now_s + 0.5, now_s + 0.5);
    expect_moment("today", now_s, utc(1, 14, 5, 0));
    expect_moment("midnight", now_s, utc(1, 14, 5, 0));
    expect_moment("12am", now_s, utc(1, 14, 5, 0));
    expect_moment("12pm", now_s, utc(1, 14, 17, 0));
    expect_moment("yesterday", now_s, utc(1, 13, 5, 0));
    expect_moment("Yesterday 22:00", now_s, utc(1, 14, 3, 0));
    expect_moment("yesterday noon", now_s, utc(1, 13, 17, 0));
    expect_moment("2030-01-02", now_s, utc(1, 2, 5, 0));
    expect_moment("20300102", now_s, utc(1, 2, 5, 0));
    expect_moment("2030-01-02T24:00", now_s, utc(1, 3, 5, 0));
    expect_moment("2030-01-02T00:00:01,25Z", now_s, utc(1, 2, 0, 0) + 1.25);
    expect_moment("1893456000.5", now_s, utc(1, 1, 0, 0) + 0.5);
    expect_moment("2028-02-29T00:00Z", now_s, 1835395200);
}

Test(moment, a_clock_time_is_the_latest_one_past) {
    move_to("UTC0");
    expect_moment("2:00", utc(6, 2, 2, 0), utc(6, 2, 2, 0));
    expect_moment("2:00", utc(6, 2, 2, 0) - 0.5, utc(6, 1, 2, 0));
    expect_moment("23:30", utc(3, 1, 0, 10), utc(2, 28, 23, 30));
}

Test(moment, when_clocks_go_forward) {
    move_to(NEW_YORK);
    double jump_s = utc(3, 10, 7, 0), now_s = jump_s + 4 * 3600;
    expect_moment("01:30", now_s, jump_s - 1800);
    expect_moment("02:00", now_s, jump_s);
    expect_moment("02:30", now_s, jump_s);
    expect_moment("03:30", now_s, jump_s + 1800);
    expect_moment("22:00", now_s, utc(3, 10, 3, 0));
    expect_moment("yesterday 12:00", now_s, utc(3, 9, 17, 0));
    expect_moment("1d", now_s, now_s - 86400);
    move_to(HAVANA);
    expect_moment("2030-03-10", now_s, utc(3, 10, 5, 0));
}

Test(moment, when_clocks_go_back) {
    move_to(NEW_YORK);
    double jump_s = utc(11, 3, 6, 0);
    expect_moment("01:30", jump_s + 600, jump_s - 1800);
    expect_moment("01:30", jump_s + 7200, jump_s + 1800);
    expect_moment("2030-11-03 01:30", jump_s + 7200, jump_s - 1800);
    expect_moment("2030-11-03 01:30-05:00", jump_s + 7200, jump_s + 1800);
    expect_moment("02:00", jump_s + 7200, jump_s + 3600);
}

Test(moment, refuses_what_is_no_time) {
    for (Args text = ARGS("", "yesterdy", "ago", "tomorrow", "25:00", "24:01", "12:60", "12:00:61",
                          "1:5", "12:", "13pm", "0am", "2030-02-29", "2030-04-31", "2030-13-01",
                          "2030-00-10", "20300231", "2030-01", "01/02/2030", "2030-01-15T",
                          "2030-01-15 14:00 later", "2030-01-15T14:00+15:00", "2030-01-15T14:00+",
                          "14:00 EST", "1893456000000", "--2h", "-2h ago", "nan", "@");
         *text; text++) {
        double moment_s = 7;
        cr_expect(!moment_parse(*text, utc(6, 1, 0, 0), &moment_s) && moment_s == 7, "took \"%s\"",
                  *text);
    }
}

static const char *printed(time_t moment, const char *format) {
    struct tm local;
    char *text = scratch_keep(alloc_zeroed(64, 1));
    strftime(text, 64, format, localtime_r(&moment, &local));
    return text;
}

Test(moment, agrees_with_the_c_library_around_every_change_of_the_clocks) {
    const char *const zones[] = {NEW_YORK, LORD_HOWE, HAVANA};
    const double changes_s[] = {utc(3, 10, 6, 0), utc(4, 6, 15, 0), utc(10, 5, 15, 0),
                                utc(11, 3, 6, 0)};
    Dice dice = {3};
    for (int round = 0; round < 600; round++) {
        move_to(zones[round % 3]);
        time_t now = (time_t)(changes_s[round % 4] + dice_between(&dice, -7200, 100000)) / 60 * 60;
        time_t past = now - (time_t)dice_below(&dice, 1380) * 60;
        expect_moment(printed(past, "%Y-%m-%dT%H:%M:%S%z"), (double)now, (double)past);

        struct tm wanted, shown;
        localtime_r(&past, &wanted);
        time_t latest = now;
        while (localtime_r(&latest, &shown)->tm_hour != wanted.tm_hour ||
               shown.tm_min != wanted.tm_min)
            latest -= 60;
        expect_moment(printed(past, "%H:%M"), (double)now, (double)latest);
    }
}
