#include <string.h>

#include "common/buffer.h"
#include "common/problem.h"
#include "tests/support/support.h"

TestSuite(containers, .timeout = 120);

constexpr int KEYS = 200;

Test(containers, a_sorted_array_agrees_with_a_table_of_flags) {
    ARRAY(uint64_t) keys = {};
    bool present[KEYS] = {};
    Dice dice = {4};
    for (int round = 0; round < 20000; round++) {
        uint64_t key = dice_below(&dice, KEYS);
        size_t index = ARRAY_LOWER_BOUND(&keys, key), smaller = 0;
        for (uint64_t other = 0; other < key; other++)
            smaller += present[other];
        if (index != smaller || present[key] != (index < keys.count && keys.items[index] == key))
            cr_assert_fail("round %d", round);
        if (present[key])
            ARRAY_REMOVE(&keys, index, 1);
        else
            *ARRAY_INSERT(&keys, index) = key;
        present[key] = !present[key];
    }
    ARRAY_FREE(&keys);
}

Test(containers, reused_storage_comes_back_zeroed) {
    ARRAY(uint64_t) keys = {};
    *ARRAY_PUSH(&keys) = 7;
    keys.count = 0;
    uint64_t pushed = *ARRAY_PUSH(&keys);
    cr_expect_eq(pushed, 0);
    ARRAY_FREE(&keys);
}

Test(containers, keys_sort_over_their_whole_range) {
    ARRAY(uint64_t) keys = {};
    ARRAY_SORT(&keys, array_compare_keys);
    Dice dice = {5};
    for (int i = 0; i < KEYS; i++)
        *ARRAY_PUSH(&keys) = dice_next(&dice);
    ARRAY_SORT(&keys, array_compare_keys);
    for (size_t i = 1; i < keys.count; i++)
        cr_assert_leq(keys.items[i - 1], keys.items[i]);
    ARRAY_FREE(&keys);
}

Test(containers, json_stays_on_one_line_and_keeps_the_milliseconds_of_a_time) {
    Buffer buffer = {};
    buffer_append_text(&buffer, ">");
    buffer_append_json(&buffer, parse_quoted("{'time': 1893456000.125, 'a': [0.1, 'x\\ny']}"));
    buffer_append(&buffer, "", 1);
    cr_expect_str_eq(buffer.items, ">{\"time\":1893456000.125,\"a\":[0.1,\"x\\ny\"]}");
    ARRAY_FREE(&buffer);
}

Test(containers, a_long_problem_is_cut) {
    Problem problem;
    cr_expect_not(problem_set(&problem, "cause: %02000d", 0));
    cr_expect_lt(strlen(problem.text), sizeof problem.text);
    EXPECT_CONTAINS(problem.text, "cause: 000");
}
