/* Random readings come back from a recording bit for bit. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/recording/recording.h"
#include "tests/support/support.h"

TestSuite(round_trip, .timeout = 120);

/* Values repeat often, so that patches leave things out, and are often unknown or extreme. */
static uint64_t any_counter(Dice *dice) {
    static const uint64_t usual[] = {0, 7, 7, 7, UNREAD, UNREAD, (1ULL << 53) + 1, 1ULL << 63};
    return dice_chance(dice, 0.2) ? dice_next(dice) : usual[dice_below(dice, COUNT_OF(usual))];
}

static uint64_t any_known(Dice *dice) {
    uint64_t counter = any_counter(dice);
    return counter == UNREAD ? counter - 1 : counter;
}

static void any_text(Dice *dice, char *text, size_t bytes) {
    static const char *const texts[] = {"", "python", "null", "a\"b\\c\n\x1b", "\xe6\x97\xa5 é"};
    snprintf(text, bytes, "%s", texts[dice_below(dice, COUNT_OF(texts))]);
}

static void any_states(Dice *dice, StateCounters *states) {
    states->count = 0;
    for (int i = 0; i < MAX_STATES; i++) {
        if (i > 5 || dice_chance(dice, 0.2))
            continue;
        StateCounter *state = &states->items[states->count++];
        snprintf(state->name, sizeof state->name, "P%d", i);
        state->ticks = any_counter(dice);
    }
}

static void any_clocks(Dice *dice, ClockTable *clocks) {
    clocks->count = dice_below(dice, 4);
    for (size_t i = 0; i < clocks->count; i++)
        clocks->mhz[i] = dice_chance(dice, 0.5) ? 338 : dice_between(dice, 0, 4000);
}

static void any_process(Dice *dice, ProcessReading *process) {
    process->id = any_counter(dice);
    process->ppid = (int32_t)dice_below(dice, 3) - 1;
    process->parent_id = any_counter(dice);
    process->app_id = any_counter(dice);
    process->start_time_s = dice_chance(dice, 0.5) ? NAN : dice_between(dice, 1.8e9, 1.9e9);
    process->start_awake_ns = any_counter(dice);
    process->zombie = dice_chance(dice, 0.3);
    any_text(dice, process->name, sizeof process->name);
    any_text(dice, process->script, sizeof process->script);
    for (int i = 0; i < LIFETIME_METRIC_COUNT; i++)
        if (!(lifetime_metrics.metrics[i].flags & METRIC_DERIVED))
            process->counters[i] = any_counter(dice);
}

static void any_client(Dice *dice, uint64_t id, Reading *reading) {
    ClientReading *client = ARRAY_PUSH(&reading->clients);
    *client = (ClientReading){.id = id << 61, .pid = (int32_t)dice_below(dice, 3) - 1};
    any_text(dice, client->name, sizeof client->name);
    any_text(dice, client->api, sizeof client->api);
    client->queues_read = dice_chance(dice, 0.7);
    client->first_queue = reading->queues_ns.count;
    client->queue_count = client->queues_read ? dice_below(dice, 3) : 0;
    for (size_t i = 0; i < client->queue_count; i++)
        *ARRAY_PUSH(&reading->queues_ns) = any_counter(dice);
}

static void any_lists(Dice *dice, Reading *reading) {
    for (int32_t id = 0; id < 5; id++) {
        if (dice_chance(dice, 0.6))
            any_client(dice, (uint64_t)id, reading);
        if (dice_chance(dice, 0.6)) {
            process_reading_init(ARRAY_PUSH(&reading->processes), id * 7);
            any_process(dice, &reading->processes.items[reading->processes.count - 1]);
        }
        AppReadings *apps = dice_chance(dice, 0.5) ? &reading->apps : &reading->all_apps;
        AppReading *app = ARRAY_PUSH(apps);
        app->id = (uint64_t)id;
        any_text(dice, app->name, sizeof app->name);
        app->gpu_energy_nj = any_counter(dice);
        app->cpu_ns = any_counter(dice);
        app->cpu_energy_nj = any_counter(dice);
        app->ane_energy_nj = any_counter(dice);
        if (dice_chance(dice, 0.4)) {
            ClusterReading *cluster = ARRAY_PUSH(&reading->cpu_clusters);
            snprintf(cluster->name, sizeof cluster->name, "PCPU%d", id);
            any_states(dice, &cluster->states);
            any_clocks(dice, &cluster->clocks);
        }
    }
}

static void any_reading(Dice *dice, Reading *reading) {
    reading_clear(reading);
    reading->clocks.time_s = dice_between(dice, 1.8e9, 1.9e9);
    reading->clocks.awake_ns += dice_below(dice, 2) * dice_below(dice, 1ULL << 55);
    reading->clocks.elapsed_ns += dice_below(dice, 1ULL << 55);
    reading->tick = dice_chance(dice, 0.5);
    any_lists(dice, reading);
    any_states(dice, &reading->gpu_states);
    any_states(dice, &reading->gpu_throttle_states);
    any_states(dice, &reading->gpu_limit_states);
    reading->cpu_busy_ticks = (uint32_t)any_counter(dice);
    reading->cpu_idle_ticks = (uint32_t)any_counter(dice);
    for (int rail = 0; rail < RAIL_COUNT; rail++) {
        reading->rails[rail].nj = any_known(dice);
        reading->rails[rail].at_ns = any_counter(dice);
    }
    double failing = dice_chance(dice, 0.1) ? 1 : (double)dice_below(dice, 2) * 0.3;
    for (int part = 0; part < PART_COUNT; part++) {
        int metric = part - PART_GAUGE;
        if (metric >= 0 && system_metrics.metrics[metric].kind == KIND_RATE)
            continue;
        if (metric >= 0)
            reading->gauges[metric] = dice_chance(dice, 0.5) ? 0.1 : dice_between(dice, -1, 1e12);
        if (dice_chance(dice, failing)) {
            reading_fail(reading, part, "reason %d", (int)dice_below(dice, 2));
            continue;
        }
        reading_mark_read(reading, part);
        if (dice_chance(dice, 0.1))
            reading->parts[part].read_ns = any_known(dice);
    }
}

#define SAME(member) REQUIRE(a->member == b->member, #member " differs")
#define SAME_TEXT(member) REQUIRE(strcmp(a->member, b->member) == 0, #member " differs")

static void compare_states(const StateCounters *a, const StateCounters *b, bool in_order) {
    SAME(count);
    for (size_t i = 0; i < a->count; i++) {
        size_t other = in_order ? i : 0;
        while (!in_order && other + 1 < b->count &&
               strcmp(a->items[i].name, b->items[other].name) != 0)
            other++;
        REQUIRE(strcmp(a->items[i].name, b->items[other].name) == 0 &&
                    a->items[i].ticks == b->items[other].ticks,
                "state %s differs", a->items[i].name);
    }
}

static void compare_clocks(const ClockTable *a, const ClockTable *b) {
    SAME(count);
    for (size_t i = 0; i < a->count; i++)
        SAME(mhz[i]);
}

static void compare_clients(const Reading *a, const Reading *b) {
    SAME(clients.count);
    for (size_t i = 0; i < a->clients.count; i++) {
        SAME(clients.items[i].id);
        SAME(clients.items[i].pid);
        SAME_TEXT(clients.items[i].name);
        SAME_TEXT(clients.items[i].api);
        SAME(clients.items[i].queues_read);
        SAME(clients.items[i].first_queue);
        SAME(clients.items[i].queue_count);
    }
    for (size_t i = 0; i < a->queues_ns.count; i++)
        SAME(queues_ns.items[i]);
}

static void compare_process(const ProcessReading *a, const ProcessReading *b) {
    SAME(pid);
    SAME(ppid);
    SAME(id);
    SAME(parent_id);
    SAME(app_id);
    SAME(start_awake_ns);
    SAME(zombie);
    SAME_TEXT(name);
    SAME_TEXT(script);
    if (!isnan(a->start_time_s) || !isnan(b->start_time_s))
        SAME(start_time_s);
    for (int i = 0; i < LIFETIME_METRIC_COUNT; i++)
        SAME(counters[i]);
}

static void compare_apps(const AppReadings *a, const AppReadings *b) {
    SAME(count);
    for (size_t i = 0; i < a->count; i++) {
        SAME(items[i].id);
        SAME_TEXT(items[i].name);
        SAME(items[i].gpu_energy_nj);
        SAME(items[i].cpu_ns);
        SAME(items[i].cpu_energy_nj);
        SAME(items[i].ane_energy_nj);
    }
}

static void compare_clusters(const Reading *a, const Reading *b) {
    SAME(cpu_clusters.count);
    size_t matched = 0;
    for (size_t i = 0; i < a->cpu_clusters.count; i++)
        for (size_t other = 0; other < b->cpu_clusters.count; other++) {
            const ClusterReading *written = &a->cpu_clusters.items[i];
            const ClusterReading *read = &b->cpu_clusters.items[other];
            if (strcmp(written->name, read->name) != 0)
                continue;
            compare_states(&written->states, &read->states, true);
            compare_clocks(&written->clocks, &read->clocks);
            matched++;
        }
    REQUIRE(matched == a->cpu_clusters.count, "a cluster is missing");
}

static void compare_part(const Reading *a, const Reading *b, int part) {
    if (part >= PART_GAUGE) {
        SAME(gauges[part - PART_GAUGE]);
    } else if (part >= PART_RAIL) {
        SAME(rails[part - PART_RAIL].nj);
        SAME(rails[part - PART_RAIL].at_ns);
    }
    switch (part) {
    case PART_CLIENTS:
        compare_clients(a, b);
        break;
    case PART_PROCESSES:
        SAME(processes.count);
        for (size_t i = 0; i < a->processes.count; i++)
            compare_process(&a->processes.items[i], &b->processes.items[i]);
        break;
    case PART_APPS:
        compare_apps(&a->apps, &b->apps);
        break;
    case PART_ALL_APPS:
        compare_apps(&a->all_apps, &b->all_apps);
        break;
    case PART_GPU_STATES:
        compare_states(&a->gpu_states, &b->gpu_states, false);
        break;
    case PART_GPU_THROTTLE_STATES:
        compare_states(&a->gpu_throttle_states, &b->gpu_throttle_states, false);
        break;
    case PART_GPU_LIMIT_STATES:
        compare_states(&a->gpu_limit_states, &b->gpu_limit_states, false);
        break;
    case PART_CPU_TICKS:
        SAME(cpu_busy_ticks);
        SAME(cpu_idle_ticks);
        break;
    case PART_CPU_CLUSTERS:
        compare_clusters(a, b);
        break;
    default:
        break;
    }
}

static void compare_readings(const Reading *a, const Reading *b) {
    SAME(clocks.time_s);
    SAME(clocks.awake_ns);
    SAME(clocks.elapsed_ns);
    SAME(tick);
    for (int part = 0; part < PART_COUNT; part++) {
        SAME(parts[part].state);
        if (a->parts[part].state == PART_SKIPPED)
            continue;
        SAME(parts[part].read_ns);
        SAME_TEXT(parts[part].reason);
        if (reading_has(a, part))
            compare_part(a, b, part);
    }
}

static void compare_headers(const RecordingHeader *a, const RecordingHeader *b) {
    SAME(interval_ns);
    SAME(simulated);
    SAME(all_processes);
    SAME_TEXT(machine.model);
    SAME(machine.gpu_cores);
    SAME(machine.memory_bytes);
    SAME(machine.gpu_memory_limit_bytes);
    compare_clocks(&a->machine.gpu_clocks, &b->machine.gpu_clocks);
}

static RecordingHeader any_header(Dice *dice) {
    RecordingHeader header = {.interval_ns = 1000000 + dice_below(dice, 1ULL << 40)};
    header.simulated = dice_chance(dice, 0.5);
    header.all_processes = dice_chance(dice, 0.5);
    any_text(dice, header.machine.model, sizeof header.machine.model);
    header.machine.gpu_cores = (int)dice_below(dice, 3);
    header.machine.memory_bytes = any_counter(dice);
    header.machine.gpu_memory_limit_bytes = any_counter(dice);
    any_clocks(dice, &header.machine.gpu_clocks);
    return header;
}

constexpr int READINGS = 40;

static const char *record(Dice dice) {
    Buffer text = {};
    RecordingHeader header = any_header(&dice);
    recording_write_header(&header, &text);
    RecordingWriter writer = {};
    Reading reading = {};
    for (int i = 0; i < READINGS; i++) {
        any_reading(&dice, &reading);
        buffer_append_text(&text, "\n");
        recording_write(&writer, &reading, &text);
    }
    *ARRAY_PUSH(&text) = '\0';
    recording_writer_finish(&writer);
    reading_finish(&reading);
    return scratch_write("random.jsonl", scratch_keep(text.items));
}

Test(round_trip, random_readings) {
    for (uint64_t seed = 1; seed <= 30; seed++) {
        Dice dice = {seed};
        Problem problem = {""};
        RecordingHeader header;
        RecordingReader *reader = recording_open(record(dice), &header, &problem);
        cr_assert_not_null(reader, "%s", problem.text);
        RecordingHeader written_header = any_header(&dice);
        compare_headers(&written_header, &header);
        Reading written = {};
        Reading read = {};
        for (int i = 0; i < READINGS; i++) {
            any_reading(&dice, &written);
            REQUIRE(recording_read(reader, &read, &problem) == RECORDING_READING, "%s",
                    problem.text);
            compare_readings(&written, &read);
        }
        cr_expect_eq(recording_read(reader, &read, &problem), RECORDING_END);
        recording_close(reader);
        reading_finish(&written);
        reading_finish(&read);
    }
}

Test(round_trip, a_patch_holds_only_what_changed) {
    Reading reading = {};
    any_reading(&(Dice){5}, &reading);
    RecordingWriter writer = {};
    Buffer text = {};
    recording_write(&writer, &reading, &text);
    text.count = 0;
    reading.clocks.time_s = 1800000000.25;
    recording_write(&writer, &reading, &text);
    *ARRAY_PUSH(&text) = '\0';
    cr_expect_str_eq(text.items, "{\"time\":1800000000.25}");
    ARRAY_FREE(&text);
    recording_writer_finish(&writer);
    reading_finish(&reading);
}
