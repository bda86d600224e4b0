/* The history stores a size only when it changes, yet any range must know its peak. */
#include <math.h>

#include "tests/daemon/fixtures.h"

TestSuite(peaks, .timeout = SUITE_TIMEOUT_S);

constexpr int PIDS = 4;
constexpr int FIRST_PID = 300;
constexpr int COARSE_WINDOWS = 200;
constexpr int WINDOWS = COARSE_WINDOWS + 300;
constexpr int PAGE_BYTES = 16384;

Test(peaks, of_memory_agree_with_a_model_that_keeps_every_size) {
    static double end_s[WINDOWS];
    static int sizes_bytes[WINDOWS][PIDS];
    Dice dice = {7};
    Mac *mac = mac_create();
    for (int i = 0; i < PIDS; i++)
        mac_spawn(mac, FIRST_PID + i, scratch_format("p%d", i));
    mac_baseline(mac);
    for (int window = 0; window < WINDOWS; window++) {
        for (int i = 0; i < PIDS; i++) {
            int *bytes = &sizes_bytes[window][i];
            *bytes = window == 0 || dice_chance(&dice, 0.02 * i)
                         ? (1 + (int)dice_below(&dice, 50000)) * PAGE_BYTES
                         : sizes_bytes[window - 1][i];
            mac_set(mac, scratch_format("processes.%d.memory_bytes", FIRST_PID + i), "%d", *bytes);
            if (dice_chance(&dice, 0.5))
                mac_use_cpu(mac, FIRST_PID + i, 0.1, 0);
        }
        mac_read(mac, (MacStep){.after_s = window < COARSE_WINDOWS ? 25 : 1});
        end_s[window] = mac_time_s(mac);
    }

    TestDaemon *daemon = mac_replay(mac);
    for (int round = 0; round < 200; round++) {
        int first = (int)dice_below(&dice, WINDOWS - 5);
        int last = first + 4 + (int)dice_below(&dice, (unsigned)fmin(40, WINDOWS - 4 - first));
        json_t *summary = ask(daemon, "summary", "{'since':%.1f,'until':%.1f,'all':true}",
                              end_s[first] - 0.5, end_s[last] + 0.5);
        double from_s = number_at(summary, "from"), to_s = number_at(summary, "to");
        for (int i = 0; i < PIDS; i++) {
            double peak_bytes = 0;
            for (int window = 0; window < WINDOWS; window++)
                if (end_s[window] > from_s + 0.5 && end_s[window] < to_s + 0.5)
                    peak_bytes = fmax(peak_bytes, sizes_bytes[window][i]);
            EXPECT_NUMBER(summary,
                          scratch_format("processes[pid=%d].memory_bytes_max", FIRST_PID + i),
                          peak_bytes);
        }
    }
}

Test(peaks, a_groups_is_never_below_its_average) {
    Mac *mac = mac_create();
    uint64_t clients[] = {mac_spawn(mac, 1, "worker"), mac_spawn(mac, 2, "worker")};
    mac_baseline(mac);
    mac_use_gpu(mac, clients[0], 0.5);
    mac_use_gpu(mac, clients[1], 0.3);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(answer_of(mac, "summary", "{'by':'name'}"), "processes[0].gpu_percent_max", 80);
}
