/* The page in Chromium. This makes up the Macs, and page.test.js does the looking. */
#include "tests/web/fixture.h"

TestSuite(page, .timeout = SUITE_TIMEOUT_S);

constexpr int OLDEST_NODE = 26;

/* One minute: `early` has the GPU for the first half, at 10 W, and `late` for the second, at 30 W.
 * The machine draws 50 W, and its apps cannot be read. */
static Mac *mac_with_two_halves() {
    Mac *mac = mac_create();
    mac_set(mac, "gauges.system_power_w", "50");
    mac_baseline(mac);
    for (int half = 0; half < 2; half++) {
        uint64_t client = mac_spawn(mac, 7 + half, half ? "late" : "early");
        for (int second = 0; second < 30; second++) {
            mac_use_gpu(mac, client, 0.5);
            mac_read(mac, (MacStep){.gpu_j = half ? 30 : 10, .gpu_busy = half ? 0.75 : 0.5});
        }
        if (!half)
            mac_kill(mac, 7);
    }
    return mac;
}

Test(page, works_in_chromium) {
    program_require("chromium");
    program_require("node");
    if (strtol(RUN("node", "--version").out + 1, nullptr, 10) < OLDEST_NODE)
        cr_skip_test("it needs Node.js %d or later", OLDEST_NODE);
    Outcome outcome = program_run((Launch){
        .argv = ARGS("node", SOURCE_ROOT "/tests/web/page.test.js"),
        .environment = ARGS("BUILD_ROOT=" BUILD_ROOT, "DEMO=" DEMO,
                            scratch_format("TMPDIR=%s", scratch_folder()),
                            scratch_format("HOSTILE=%s", mac_recording(mac_with_hostile_names())),
                            scratch_format("HALVES=%s", mac_recording(mac_with_two_halves()))),
    });
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
}
