#include <string.h>

#include "common/text.h"
#include "tests/support/support.h"

TestSuite(text, .timeout = 120);

static const char *copied(const char *from, size_t to_bytes) {
    char *to = scratch_keep(alloc_zeroed(to_bytes, 1));
    text_copy(to, to_bytes, from, strlen(from));
    return to;
}

Test(text, copy_cuts_between_characters) {
    cr_expect_str_eq(copied("python", 4), "pyt");
    cr_expect_str_eq(copied("aé", 3), "a");
    cr_expect_str_eq(copied("aé", 4), "aé");
    cr_expect_str_eq(copied("微信", 6), "微");
    cr_expect_str_eq(copied("abc", 1), "");
}

Test(text, copy_drops_a_character_that_the_kernel_cut) {
    cr_expect_str_eq(copied("微\xE4\xBF", 16), "微");
    cr_expect_str_eq(copied("a\xF0\x9F\x98", 16), "a");
}

Test(text, copy_replaces_each_bad_byte) {
    cr_expect_str_eq(copied("x\xFFy", 16), "x\uFFFDy");
    cr_expect_str_eq(copied("\xC3x", 16), "\uFFFDx");
    cr_expect_str_eq(copied("\xC0\xAF", 16), "\uFFFD\uFFFD", "an overlong slash");
    cr_expect_str_eq(copied("\xED\xA0\x80", 16), "\uFFFD\uFFFD\uFFFD", "a surrogate");
    cr_expect_str_eq(copied("\xF4\x90\x80\x80", 16), "\uFFFD\uFFFD\uFFFD\uFFFD", "past U+10FFFF");
}

Test(text, copy_of_any_bytes_is_valid_and_stable) {
    static const char BYTES[] = "az \x80\x8F\x90\xA0\xBF\xC0\xC3\xE0\xE4\xED\xF0\xF4\xFF";
    Dice dice = {1};
    for (int round = 0; round < 20000; round++) {
        /* Blocks of the exact size, with no terminator, so that ASan sees any overrun. */
        size_t from_bytes = dice_below(&dice, 12), to_bytes = 1 + dice_below(&dice, 16);
        char *from = alloc_zeroed(from_bytes, 1), *to = alloc_zeroed(to_bytes, 1), again[16];
        for (size_t i = 0; i < from_bytes; i++)
            from[i] = BYTES[dice_below(&dice, sizeof BYTES - 1)];
        text_copy(to, to_bytes, from, from_bytes);
        text_copy(again, sizeof again, to, to_bytes);
        json_t *valid = json_string(to);
        if (!valid || strcmp(to, again) != 0)
            cr_assert_fail("round %d", round);
        json_decref(valid);
        free(from);
        free(to);
    }
}

Test(text, contains_ignores_case_beyond_ascii) {
    const char *const pairs[][2] = {
        {"Python3.12", "PYTHON"}, {"anything", ""},       {"Éditeur", "édit"},
        {"übersicht", "ÜBER"},    {"ŁÓDŹ", "łódź"},       {"Яндекс", "яНДЕКС"},
        {"ΟΔΟΣ", "οδος"},         {"İzle", "izle"},       {"企业微信", "微信"},
        {"Cafe\u0301 2", "CAFÉ"}, {"Café", "cafe\u0301"}, {"aaab", "aab"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        cr_expect(text_contains(pairs[i][0], pairs[i][1]), "%s in %s", pairs[i][1], pairs[i][0]);
    cr_expect_not(text_contains("py", "python"));
    cr_expect_not(text_contains("", "a"));
    cr_expect_not(text_contains("×", "÷"), "signs amid the letters have no case");
    cr_expect_not(text_contains("ā", "Ă"));
    cr_expect_not(text_contains("\xE4", "微"));
}

Test(text, tidy_undoes_copying_and_pasting) {
    char tidy[8];
    cr_assert(text_tidy(tidy, sizeof tidy, "\uFEFF 2:00\u202F PM\r\n"));
    cr_expect_str_eq(tidy, "2:00 pm");
    cr_expect_not(text_tidy(tidy, sizeof tidy, "12:00 pm"));
}

static const char *suggested(const char *typed) {
    Suggestion suggestion = {.typed = typed};
    for (Args word = ARGS("top", "get", "job", "job.start", "job.stop", "status", "summary",
                          "snapshot", "socket-path", "gpu_power_limit_percent", "cpu_power_w",
                          "gpu_power_w", "gpu_percent", "gpu_temp_c");
         *word; word++)
        text_suggest(&suggestion, *word);
    return suggestion.best ? suggestion.best : "nothing";
}

Test(text, suggests_what_was_meant) {
    const char *const pairs[][2] = {
        {"sumary", "summary"},
        {"snpashot", "snapshot"},
        {"tpo", "top"},
        {"STATUS", "status"},
        {"snap", "snapshot"},
        {"gpu_power", "gpu_power_w"},
        {"gpu-power", "gpu_power_w"},
        {"gpu_pwoer", "gpu_power_w"},
        {"cpu_power", "cpu_power_w"},
        {"gpu_temp", "gpu_temp_c"},
        {"job_stop", "job.stop"},
        {"socketpath", "socket-path"},
        {"frobnicate", "nothing"},
        {"x", "nothing"},
        {"", "nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        cr_expect_str_eq(suggested(pairs[i][0]), pairs[i][1], "%s gave %s", pairs[i][0],
                         suggested(pairs[i][0]));
    cr_expect_str_eq(suggested(scratch_format("%0900d", 1)), "nothing");
}
