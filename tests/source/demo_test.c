/* The manual's examples come from the demo, so its figures must add up. */
#include <math.h>

#include "common/units.h"
#include "daemon/recording/recording.h"
#include "tests/support/support.h"

TestSuite(demo, .timeout = 120);

static uint64_t client_ns(const Reading *reading, uint64_t id) {
    for (size_t i = 0; i < reading->clients.count; i++)
        if (reading->clients.items[i].id == id)
            return reading->queues_ns.items[reading->clients.items[i].first_queue];
    return 0;
}

static void check_window(const Reading *before, const Reading *now) {
    double window_s = from_nano(now->clocks.awake_ns - before->clocks.awake_ns);
    double gpu_s = 0;
    for (size_t i = 0; i < now->clients.count; i++) {
        uint64_t id = now->clients.items[i].id;
        gpu_s += from_nano(client_ns(now, id) - client_ns(before, id));
    }
    double off_s =
        (double)(now->gpu_states.items[0].ticks - before->gpu_states.items[0].ticks) / 24e6;
    double powered_idle = (window_s - off_s - gpu_s) / window_s;
    REQUIRE(powered_idle >= 0 && powered_idle < 0.02, "at %.0f: %f", now->clocks.time_s,
            powered_idle);

    double rest_w = now->gauges[SYSTEM_SYSTEM_POWER];
    for (int rail = 0; rail < RAIL_COUNT; rail++)
        rest_w -= from_nano(now->rails[rail].nj - before->rails[rail].nj) / window_s;
    REQUIRE(rest_w > 7 && rest_w < 17, "at %.0f: %f W", now->clocks.time_s, rest_w);
}

Test(demo, is_whole_labelled_and_consistent) {
    Problem problem = {""};
    RecordingHeader header;
    RecordingReader *reader = recording_open(SOURCE_ROOT "/demo/training.jsonl", &header, &problem);
    cr_assert_not_null(reader, "%s", problem.text);
    cr_expect(header.simulated);
    Reading readings[2] = {};
    int count = 0;
    double battery_j = 0;
    for (; recording_read(reader, &readings[count % 2], &problem) == RECORDING_READING; count++) {
        const Reading *now = &readings[count % 2];
        const Reading *before = &readings[1 - count % 2];
        for (int part = 0; part < PART_COUNT; part++)
            REQUIRE(now->parts[part].state != PART_FAILED, "no %s", reading_part_name(part));
        if (count == 0)
            continue;
        check_window(before, now);
        battery_j += now->gauges[SYSTEM_ON_BATTERY] * now->gauges[SYSTEM_SYSTEM_POWER] *
                     from_nano(now->clocks.awake_ns - before->clocks.awake_ns);
    }
    cr_expect_str_eq(problem.text, "");
    cr_assert_gt(count, 300);

    const Reading *last = &readings[(count - 1) % 2];
    double percent_j = 100 * 3600 / 100.0; /* of a 100 Wh battery */
    cr_expect_lt(fabs(100 - battery_j / percent_j - last->gauges[SYSTEM_BATTERY]), 1);
    double apps_j = 0;
    for (size_t i = 0; i < last->all_apps.count; i++)
        apps_j += from_nano(last->all_apps.items[i].cpu_energy_nj);
    double share = apps_j / from_nano(last->rails[RAIL_CPU].nj);
    cr_expect(share > 0.98 && share <= 1, "%f", share);
    recording_close(reader);
    reading_finish(&readings[0]);
    reading_finish(&readings[1]);
}
