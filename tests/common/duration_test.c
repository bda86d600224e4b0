#include <inttypes.h>

#include "common/duration.h"
#include "common/units.h"
#include "tests/support/support.h"

TestSuite(duration, .timeout = 120);

static void expect_duration(const char *text, uint64_t wanted_ns) {
    uint64_t ns = 0;
    if (!duration_parse(text, &ns) || ns != wanted_ns)
        cr_expect_fail("\"%s\" gave %" PRIu64 " ns, not %" PRIu64, text, ns, wanted_ns);
}

Test(duration, every_spelling_of_ninety_minutes) {
    for (Args text = ARGS("5400", "5400s", "90m", "90 min", "1h30m", "1h 30m", "1.5h", "1,5 h",
                          "1.5 Hours", "1H30M", "1 hour, 30 minutes", "an hour and 30 minutes",
                          "PT1H30M", "0.0625d", " 90m\r\n", "\uFEFF90\u00A0m", "5400000ms");
         *text; text++)
        expect_duration(*text, 5400 * NS_PER_S);
}

Test(duration, small_and_large_are_exact) {
    expect_duration("0", 0);
    expect_duration(".25", 250 * NS_PER_MS);
    expect_duration("0.1s", 100 * NS_PER_MS);
    expect_duration("15µs", 15000);
    expect_duration("52w1ns", NS_PER_S * 52 * 604800 + 1);
}

Test(duration, refuses_what_it_would_have_to_guess) {
    for (Args text = ARGS("", " ", "h", ".", "-5s", "+5s", "1h30", "1 30", "5x", "1mo", "1m30m",
                          "30m1h", "1,500ms", "1.2.3s", "1e3", "0x10", "inf", "nan", "1h,", "2:00",
                          "99999999999999999999s", "20000w", scratch_format("%0500ds", 1));
         *text; text++) {
        uint64_t ns = 7;
        cr_expect(!duration_parse(*text, &ns) && ns == 7, "took \"%s\"", *text);
    }
}

Test(duration, parts_add_up) {
    Dice dice = {2};
    for (int round = 0; round < 5000; round++) {
        uint64_t ms = dice_below(&dice, UINT64_C(4000000000));
        expect_duration(scratch_format("%dd%dh %d min %d.%03ds", (int)(ms / 86400000),
                                       (int)(ms / 3600000 % 24), (int)(ms / 60000 % 60),
                                       (int)(ms / 1000 % 60), (int)(ms % 1000)),
                        ms * NS_PER_MS);
    }
}
