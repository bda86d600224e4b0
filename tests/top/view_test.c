/* What top shows of a Mac whose true usage is known. */
#include <criterion/criterion.h>
#include <string.h>

#include "tests/top/pane.h"

TestSuite(view, .timeout = 300);

constexpr long long GIB = 1LL << 30;

/* One minute. A benchmark runs, throttled, from 00:00:21 to 00:00:40, and exits. */
static TestDaemon *busy_minute() {
    Mac *mac = mac_create();
    uint64_t trainer = mac_spawn(mac, 42, "python");
    uint64_t benchmark = 0;
    mac_set(mac, "processes.42.script", "'train.py'");
    mac_join_app(mac, 42, 1, "Terminal");
    mac_spawn(mac, 77, "llama-server");
    mac_set(mac, "processes.77.memory_bytes", "%d", 300 << 20);
    mac_set(mac, "processes.77.resident_bytes", "%lld", 40 * GIB);
    mac_set(mac, "gauges", "{'gpu_temp_c':61.5,'gpu_memory_bytes':%lld}", 2 * GIB);
    mac_set(mac, "gpu_throttle_states", "{'NO_CLTM':0,'P2':0}");
    mac_baseline(mac);
    for (int second = 1; second <= 60; second++) {
        bool hot = second > 20 && second <= 40;
        if (second == 21)
            benchmark = mac_spawn(mac, 99, "benchmark");
        if (second == 41)
            mac_kill(mac, 99);
        if (hot)
            mac_use_gpu(mac, benchmark, 0.6);
        mac_use_gpu(mac, trainer, 0.3);
        mac_use_cpu(mac, 42, 0.25, 1);
        mac_use_cpu(mac, 77, 0.5, 2);
        mac_add(mac, 24000000, "gpu_throttle_states.%s", hot ? "P2" : "NO_CLTM");
        mac_read(mac,
                 (MacStep){.gpu_j = hot ? 30 : 10, .gpu_busy = hot ? 0.9 : 0.3, .gpu_state = 2});
    }
    return mac_replay(mac);
}

Test(view, opens_with_full_charts_and_the_present) {
    Pane pane = pane_open(busy_minute(), (PaneSetup){});
    SEE(pane, "SIMULATED +Made-up Mac.*end of the recording 00:01:00$");
    SEE(pane, "^ GPU +30.0% {21}(▃){20}\n +0-100% {21}(█){20}\n {20}(▆){20}(█){20}(▆){20}$");
    SEE(pane, "^ GPU power +10.0 W .*\n +0-30 W (▄){20}(█){20}(▄){20}$");
    SEE(pane, "^ GPU clock +800 MHz");
    SEE(pane, "^ GPU temp +61.5 C");
    SEE(pane, "^ GPU mem +2.00 GiB");
    SEE(pane, "^ {40,50}throttled$");
    SEE(pane, " 42 python train.py +30.0% +10.0 W +25.0% +64.0 MiB +80.0 MiB +(▇){8,}$");
    const char *screen = SEE(pane, " 77 llama-server +0.0% .* 300 MiB +40.0 GiB");
    EXPECT_LACKS(screen, "benchmark");
    EXPECT_LACKS(screen, "THROTTLED");
    pane_quit(pane);
}

Test(view, a_daemon_with_one_short_window_opens_at_seconds) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    mac_read(mac, (MacStep){.after_s = 0.998});
    Pane pane = pane_open(mac_replay(mac), (PaneSetup){});
    SEE(pane, "^ 1m by 1 s ");
    pane_quit(pane);
}

Test(view, the_cursor_shows_who_ran_then) {
    Pane pane = pane_open(busy_minute(), (PaneSetup){});
    SEE(pane, "python");
    PRESS(pane, "H", "H", "Left");
    SEE(pane, "00:00:40, 20 s ago");
    SEE(pane, "THROTTLED 100%");
    SEE(pane, "^ GPU power +30.0 W");
    SEE(pane, " 99 benchmark exited +60.0% +20.0 W .*\n +42 python train.py +30.0% +10.0 W +25.0%");
    SEE(pane, " 77 llama-server .* 40.0 GiB");
    PRESS(pane, "Right", "Right");
    EXPECT_LACKS(SEE(pane, "00:00:42, 18 s ago"), "benchmark");
    PRESS(pane, "Home");
    SEE(pane, "00:00:01, 59 s ago");
    PRESS(pane, "End");
    SEE(pane, "end of the recording");
    pane_quit(pane);
}

Test(view, zooms_out_to_the_week) {
    Pane pane = pane_open(busy_minute(), (PaneSetup){.flags = ARGS("--span", "1h")});
    SEE(pane, "^ 1h by 1m");
    PRESS(pane, "Left");
    SEE(pane, " 99 benchmark exited +20.0%");
    PRESS(pane, "---------");
    SEE(pane, "^ 7d 12h by 3h");
    SEE(pane, "a week at most");
    pane_quit(pane);
}

Test(view, sorts_and_filters) {
    Pane pane = pane_open(busy_minute(), (PaneSetup){});
    SEE(pane, "python.*\n.*llama-server");
    PRESS(pane, "s", "s");
    SEE(pane, "▼CPU .*\n.*llama-server.*\n.*python");
    PRESS(pane, "/", "TRAINé", "BSpace", "Enter");
    EXPECT_LACKS(SEE(pane, " /TRAIN "), "llama-server");
    SEE(pane, "python");
    PRESS(pane, "/", "q", "Enter");
    SEE(pane, "No tracked process matches the filter");
    PRESS(pane, "Escape");
    SEE(pane, "llama-server");
    pane_quit(pane);
}

Test(view, takes_pids_and_an_interval) {
    Pane pane = pane_open(busy_minute(),
                          (PaneSetup){.columns = 120, .flags = ARGS("--pid", "77", "-i", "5s")});
    EXPECT_LACKS(SEE(pane, "llama-server"), "python");
    SEE(pane, "i every 5 s");
    PRESS(pane, "i");
    SEE(pane, "every 10 s");
    PRESS(pane, "?");
    SEE(pane, "Zoom in and out");
    PRESS(pane, "x");
    SEE(pane, "llama-server");
    pane_quit(pane);
}

Test(view, details_of_a_process_that_has_exited) {
    Pane pane = pane_open(busy_minute(), (PaneSetup){});
    SEE(pane, "python");
    PRESS(pane, "H", "H", "H", "Enter");
    SEE(pane, "^ 99 benchmark +started 00:00:20 +exited 00:00:4[01]$");
    SEE(pane, "^ GPU +60.0% .*\n +0-100% {21}█");
    SEE(pane, "GPU time +12 s +GPU energy +400 J");
    PRESS(pane, "Escape");
    SEE(pane, "llama-server");
    PRESS(pane, "End", "Down", "Down", "Enter");
    SEE(pane, "^ 77 llama-server");
    SEE(pane, "^ Resident +40.0 GiB");
    pane_quit(pane);
}

Test(view, sleep_and_the_unknown_are_not_zero) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 42, "python");
    mac_set(mac, "gauges.gpu_temp_c", "50");
    mac_baseline(mac);
    for (int second = 1; second <= 40; second++) {
        if (second == 31)
            mac_set(mac, "gauges.gpu_temp_c", "null");
        mac_use_gpu(mac, client, 0.5);
        mac_read(mac, (MacStep){.gpu_j = 5, .gpu_busy = 0.5, .asleep_s = second == 21 ? 20 : 0});
    }
    Pane pane = pane_open(mac_replay(mac), (PaneSetup){});
    SEE(pane, "^ GPU +50.0% .*\n.*\n {20}(█){20}(░){19,20}(█){20,21}$");
    SEE(pane, "^ GPU temp +unknown .*\n.*(·){10}$");
    SEE(pane, "^ GPU mem +unknown \\(.+");
    SEE(pane, "^ {40,50}asleep$");
    PRESS(pane, "H", "H", "H");
    SEE(pane, "asleep for 20 s, from 00:00:20 to 00:00:40");
    EXPECT_LACKS(SEE(pane, "^ GPU +unknown"), "python");
    pane_quit(pane);
}

Test(view, a_long_window_leaves_no_holes) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 42, "python");
    mac_baseline(mac);
    for (int window = 0; window < 51; window++) {
        double seconds = window == 20 ? 10 : 1;
        mac_use_gpu(mac, client, seconds / 2);
        mac_read(mac, (MacStep){.after_s = seconds, .gpu_j = seconds, .gpu_busy = 0.5});
    }
    Pane pane = pane_open(mac_replay(mac), (PaneSetup){});
    SEE(pane, "^ GPU +50.0%.*\n.*\n {20}(█){60}$");
    PRESS(pane, "Home", "L", "L", "Right");
    SEE(pane, " ago");
    SEE(pane, " 42 python +50.0%");
    pane_quit(pane);
}

/* An hour at 30 W: 10 W of training, 15 W of a build that never touches the GPU, and the rest. */
static TestDaemon *hour_on_battery(bool reads_every_app) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 42, "python");
    mac_join_app(mac, 42, 1, "Terminal");
    if (reads_every_app)
        mac_set(mac, "all_apps",
                "{'1':{'name':'Terminal','cpu_ns':0,'cpu_energy_nj':0},"
                "'2':{'name':'Xcode','cpu_ns':0,'cpu_energy_nj':0}}");
    mac_set(mac, "gauges", "{'system_power_w':30,'on_battery':1,'battery_percent':90}");
    mac_publish(mac, "cpu", 0, 0);
    mac_baseline(mac);
    for (int minute = 1; minute <= 60; minute++) {
        if (reads_every_app) {
            mac_add(mac, INT64_C(60000000000), "all_apps.2.cpu_ns");
            mac_add(mac, INT64_C(900000000000), "all_apps.2.cpu_energy_nj");
        }
        mac_set(mac, "gauges.battery_percent", "%g", 90 - minute / 2.0);
        mac_publish(mac, "cpu", 900, minute * 60);
        mac_use_gpu(mac, client, 30);
        mac_read(mac, (MacStep){.after_s = 60, .gpu_j = 600, .gpu_busy = 0.5});
    }
    return mac_replay(mac);
}

Test(view, apps_tell_where_the_battery_went) {
    Pane pane = pane_open(hour_on_battery(true), (PaneSetup){});
    SEE(pane, "python");
    PRESS(pane, "a");
    SEE(pane, "^ Last 1h +battery lost 30% \\(90 → 60\\) +whole machine 30.0 Wh");
    SEE(pane, "^ Xcode .* 15.0 Wh +50.0% .*\n Terminal +50.0% .* 10.0 Wh +33.3% .*\n"
              " The rest \\(display and so on\\) +5.00 Wh +16.7%");
    SEE(pane, "Every app is counted, ");
    PRESS(pane, "H", "H", "H", "Left");
    SEE(pane, "^ 30m to the cursor +battery lost 15% .* 15.0 Wh");
    PRESS(pane, "/", "term", "Enter");
    EXPECT_LACKS(SEE(pane, " /term "), "Xcode");
    SEE(pane, "The rest .* 2.50 Wh");
    pane_quit(pane);
}

Test(view, says_when_apps_are_missing) {
    Pane pane = pane_open(hour_on_battery(false), (PaneSetup){.flags = ARGS("--by", "app")});
    SEE(pane, "The rest \\(unlisted apps, display and so on\\) +20.0 Wh");
    SEE(pane, "Only apps with a GPU client are listed");
    pane_quit(pane);
}

Test(view, scrolls_through_more_rows_than_it_first_asks_for) {
    Mac *mac = mac_create();
    for (int pid = 100; pid < 160; pid++)
        mac_spawn(mac, pid, scratch_format("worker%d", pid));
    mac_baseline(mac);
    mac_read(mac, (MacStep){});
    Pane pane = pane_open(mac_replay(mac), (PaneSetup){.flags = ARGS("--sort", "pid")});
    SEE(pane, " 1-[0-9]+ of 60.*\n +100 worker100");
    for (int page = 0; page < 12; page++)
        PRESS(pane, "PageDown");
    SEE(pane, "-60 of 60");
    PRESS(pane, "Enter");
    SEE(pane, "^ 159 worker159");
    pane_quit(pane);
}

Test(view, charts_what_is_known_without_a_gpu) {
    Mac *mac = mac_create();
    mac_set(mac, "gpu_states", "null");
    mac_set(mac, "energy", "null");
    mac_set(mac, "clients", "null");
    mac_set(mac, "cpu_ticks", "{'busy':0,'idle':0}");
    mac_start_process(mac, 7, "make");
    mac_baseline(mac);
    for (int second = 0; second < 60; second++) {
        mac_add(mac, 75, "cpu_ticks.busy");
        mac_add(mac, 25, "cpu_ticks.idle");
        mac_use_cpu(mac, 7, 1.5, 0);
        mac_read(mac, (MacStep){.failing = ARGS("gpu_states", "energy")});
    }
    Pane pane = pane_open(mac_replay(mac), (PaneSetup){});
    SEE(pane, "^ GPU +unknown \\(.+");
    SEE(pane, "^ CPU +75.0%.*\n(.*\n)* {20}(█){60}$");
    EXPECT_LACKS(SEE(pane, " 7 make +150% "), "GPU clock");
    pane_quit(pane);
}

Test(view, plays_the_demo) {
    const char *demo = SOURCE_ROOT "/demo/training.jsonl";
    Pane pane = pane_open(nullptr, (PaneSetup){.flags = ARGS("--replay", demo)});
    SEE(pane, "SIMULATED");
    SEE(pane, "train.py");
    pane_quit(pane);
}
