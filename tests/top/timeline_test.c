#include "client/top/timeline.h"

#include <criterion/criterion.h>
#include <math.h>

#include "tests/support/support.h"

TestSuite(timeline, .timeout = 300);

constexpr double NOW_S = 1893456000.3;
constexpr double WEEK_S = 604800.0;

static Held held_for(double held_s, double interval_s, double now_s) {
    return (Held){
        .interval_s = interval_s,
        .oldest_s = now_s - held_s,
        .newest_s = now_s,
        .tiers = {{interval_s, now_s - fmin(held_s, 3600)},
                  {60, now_s - fmin(held_s, 86400)},
                  {900, now_s - held_s}},
        .tier_count = 3,
    };
}

static Timeline opened(double held_s, double span_s) {
    Timeline timeline = {.held = held_for(held_s, 1, NOW_S), .grid.columns = 60};
    timeline_open(&timeline, span_s);
    return timeline;
}

Test(timeline, zooms_from_seconds_to_the_week_and_back) {
    Timeline timeline = opened(WEEK_S, 0);
    cr_expect_eq(grid_span_s(&timeline.grid), 60);
    while (timeline_zoom_out(&timeline))
        continue;
    cr_expect_geq(grid_span_s(&timeline.grid), WEEK_S);
    while (timeline_zoom_in(&timeline))
        continue;
    cr_expect_eq(timeline.grid.step_s, 1);
}

Test(timeline, zoom_skips_the_steps_that_are_not_held) {
    Timeline timeline = {.held = held_for(WEEK_S, 1, NOW_S), .grid.columns = 200};
    timeline_open(&timeline, 12000);
    cr_expect_eq(timeline.grid.step_s, 60);
    cr_expect(timeline_zoom_in(&timeline));
    cr_expect_eq(timeline.grid.step_s, 15, "200 steps of 30 s reach past the hour of samples");
}

Test(timeline, going_far_back_zooms_out_to_what_is_held) {
    Timeline timeline = opened(WEEK_S, 0);
    timeline_go_to_oldest(&timeline);
    cr_expect_eq(timeline.grid.step_s, 900);
    cr_expect_eq(timeline_cursor_column(&timeline), 0);
    cr_expect_not(timeline_zoom_in(&timeline));
}

Test(timeline, the_cursor_keeps_its_moment) {
    Timeline timeline = opened(3000, 0);
    timeline_move(&timeline, -101);
    cr_expect_float_eq(timeline.cursor_s, NOW_S - 100, 1e-3);
    timeline_zoom_out(&timeline);
    timeline.held = held_for(3020, 1, NOW_S + 20);
    timeline_settle(&timeline);
    timeline_zoom_in(&timeline);
    cr_expect_float_eq(timeline.cursor_s, NOW_S - 100, 1e-3);
    timeline_move(&timeline, 120);
    cr_expect(timeline.in_past);
    timeline_move(&timeline, 1);
    cr_expect_not(timeline.in_past);
}

Test(timeline, jitter_leaves_each_second_one_sample) {
    Dice dice = {7};
    for (int tenth = 0; tenth < 10; tenth++) {
        double start_s = 1893456000 + tenth / 10.0;
        Timeline timeline = {.held = held_for(100, 1, start_s), .grid.columns = 60};
        timeline_open(&timeline, 0);
        int64_t first = timeline.grid.last_step;
        for (int tick = 1; tick < 200; tick++) {
            timeline.held.newest_s = start_s + tick + dice_between(&dice, -0.1, 0.1);
            timeline_settle(&timeline);
            REQUIRE(timeline.grid.last_step == first + tick, "tick %d at .%d", tick, tenth);
        }
    }
}

static void act_at_random(Timeline *timeline, Dice *dice) {
    uint64_t choice = dice_below(dice, 12);
    if (choice < 3)
        timeline_zoom_in(timeline);
    else if (choice < 5)
        timeline_zoom_out(timeline);
    else if (choice == 5)
        timeline_go_to_oldest(timeline);
    else if (choice == 6)
        timeline->grid.columns = 60 + (int)dice_below(dice, 300);
    else
        timeline_move(timeline, (int)dice_below(dice, 81) - 50);
}

Test(timeline, any_keys_leave_the_cursor_in_sight_and_in_the_history) {
    static const double intervals_s[] = {0.1, 1, 3, 60};
    for (uint64_t seed = 1; seed <= 200; seed++) {
        Dice dice = {seed};
        double interval_s = intervals_s[seed % COUNT_OF(intervals_s)];
        double held_s = interval_s + pow(WEEK_S, dice_between(&dice, 0, 1));
        Timeline timeline = {.held = held_for(held_s, interval_s, NOW_S), .grid.columns = 60};
        timeline_open(&timeline, dice_between(&dice, 0, 5000));
        for (int tick = 0; tick < 200; tick++) {
            act_at_random(&timeline, &dice);
            timeline.held = held_for(held_s, interval_s, NOW_S + tick * interval_s);
            timeline_settle(&timeline);
            const Grid *grid = &timeline.grid;
            int column = timeline_cursor_column(&timeline);
            REQUIRE(column >= 0 && column < grid->columns, "seed %d: out of sight", (int)seed);
            REQUIRE(timeline.cursor_s > timeline.held.oldest_s &&
                        timeline.cursor_s <= timeline.held.newest_s &&
                        grid_end_s(grid, grid->columns - 2) < timeline.held.newest_s,
                    "seed %d: outside the history", (int)seed);
            REQUIRE(grid->step_s >= interval_s, "seed %d: finer than the samples", (int)seed);
            Grid small = grid_condense(grid, 10);
            REQUIRE(small.columns <= 10 && grid_span_s(&small) >= grid_span_s(grid),
                    "seed %d: a sparkline does not span the charts", (int)seed);
        }
    }
}
