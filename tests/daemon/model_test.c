/* Random ranges of random loads, against a naive model that keeps everything. */
#include <math.h>

#include "tests/daemon/fixtures.h"

TestSuite(model, .timeout = SUITE_TIMEOUT_S);

constexpr int PIDS = 8;
constexpr int FIRST_PID = 300;
constexpr int RANGES = 40;
constexpr int RAIL = -1;
enum { GPU_TIME, CPU_TIME, GPU_ENERGY, FIELDS };

static const char *const FIELD_NAMES[FIELDS] = {"gpu_time_s", "cpu_time_s", "gpu_energy_j"};
static const char *const SECTIONS[FIELDS] = {"clients", "processes", "energy"};

typedef struct {
    double start_s, end_s, awake_s;
} Window;

/* What one good read carried. After failed reads it belongs to several windows, and a range that
 * cuts through them may hold any part of it. */
typedef struct {
    int owner; /* a process's serial, or RAIL */
    int field;
    size_t first_window, last_window;
    double least, most;
} Amount;

typedef struct {
    int serial; /* 0 while the pid is free */
    uint64_t client;
    double unread[FIELDS];
    bool exit_unseen;
} Slot;

typedef struct {
    Mac *mac;
    Dice dice;
    double failure_chance;
    Slot slots[PIDS];
    int births;
    double unread_j;
    size_t first_unread[FIELDS];
    size_t first_unshared; /* shares wait until GPU time and energy are read together */
    ARRAY(Window) windows;
    ARRAY(Amount) amounts;
} Model;

static void note(Model *model, int owner, int field, size_t first, double least, double most) {
    *ARRAY_PUSH(&model->amounts) = (Amount){owner, field, first, model->windows.count, least, most};
}

static void come_and_go(Model *model, int index, bool processes_readable) {
    Slot *slot = &model->slots[index];
    if (slot->serial && dice_chance(&model->dice, 0.03)) {
        mac_kill(model->mac, FIRST_PID + index);
        *slot = (Slot){.exit_unseen = true};
    }
    /* Nothing could tell a pid's new owner from its old one while processes cannot be read. */
    slot->exit_unseen = slot->exit_unseen && !processes_readable;
    if (!slot->serial && !slot->exit_unseen && dice_chance(&model->dice, 0.3)) {
        slot->serial = ++model->births;
        slot->client =
            mac_spawn(model->mac, FIRST_PID + index, scratch_format("p%d", slot->serial));
    }
}

/* Returns the GPU time that it used. */
static double work(Model *model, int index, double awake_s) {
    Slot *slot = &model->slots[index];
    if (!slot->serial || dice_chance(&model->dice, 0.5))
        return 0;
    double gpu_s = dice_between(&model->dice, 0.01, 0.2) * awake_s;
    double cpu_s = dice_between(&model->dice, 0.01, 2) * awake_s;
    mac_use_gpu(model->mac, slot->client, gpu_s);
    mac_use_cpu(model->mac, FIRST_PID + index, cpu_s, 0);
    slot->unread[GPU_TIME] += gpu_s;
    slot->unread[CPU_TIME] += cpu_s;
    return gpu_s;
}

static void note_read(Model *model, int field) {
    size_t first = model->first_unread[field];
    model->first_unread[field] = model->windows.count + 1;
    if (field == GPU_ENERGY) {
        note(model, RAIL, field, first, model->unread_j, model->unread_j);
        model->unread_j = 0;
    }
    for (Slot *slot = model->slots; slot < model->slots + PIDS; slot++) {
        if (slot->unread[field] > 0)
            note(model, slot->serial, field, first, slot->unread[field], slot->unread[field]);
        slot->unread[field] = 0;
    }
}

/* Shares are exact unless a failed read blurs who ran when. Then anyone alive may have any part. */
static void note_shares(Model *model, const double gpu_s[PIDS], double gpu_j, int failing) {
    size_t now = model->windows.count, first = model->first_unshared;
    double all_s = 0;
    for (int i = 0; i < PIDS; i++)
        all_s += gpu_s[i];
    bool both_read = failing != GPU_TIME && failing != GPU_ENERGY;
    bool exact = both_read && first == now;
    if (both_read)
        model->first_unshared = now + 1;
    for (size_t i = 0; first < now && i < model->amounts.count; i++)
        if (isinf(model->amounts.items[i].most) && model->amounts.items[i].first_window == first)
            model->amounts.items[i].last_window = now;
    for (int i = 0; i < PIDS; i++) {
        double share_j = gpu_s[i] > 0 ? gpu_j * gpu_s[i] / all_s : 0;
        if (model->slots[i].serial)
            note(model, model->slots[i].serial, GPU_ENERGY, first, exact ? share_j : 0,
                 exact ? share_j : INFINITY);
    }
}

static void live_one_window(Model *model, double awake_s, bool may_fail) {
    Dice *dice = &model->dice;
    bool fails = may_fail && dice_chance(dice, model->failure_chance);
    int failing = fails ? (int)dice_below(dice, FIELDS) : FIELDS;
    double gpu_s[PIDS], gpu_j = dice_between(dice, 1, 40) * awake_s;
    for (int i = 0; i < PIDS; i++) {
        come_and_go(model, i, failing != CPU_TIME);
        gpu_s[i] = work(model, i, awake_s);
    }
    model->unread_j += gpu_j;
    note_shares(model, gpu_s, gpu_j, failing);
    for (int field = 0; field < FIELDS; field++)
        if (field != failing)
            note_read(model, field);

    double start_s = mac_time_s(model->mac);
    mac_read(model->mac, (MacStep){.after_s = awake_s,
                                   .asleep_s = dice_chance(dice, 0.002) ? 20 * awake_s : 0,
                                   .gpu_j = gpu_j,
                                   .failing = fails ? ARGS(SECTIONS[failing]) : nullptr});
    *ARRAY_PUSH(&model->windows) = (Window){start_s, mac_time_s(model->mac), awake_s};
}

static size_t count_ended_by(const Model *model, double time_s) {
    size_t count = 0;
    while (count < model->windows.count && model->windows.items[count].end_s <= time_s)
        count++;
    return count;
}

static void expect_between(const json_t *row, int field, const Amount *bounds, const char *what) {
    double value = json_number_value(json_object_get(row, FIELD_NAMES[field]));
    REQUIRE(value >= bounds->least - 0.003 && value <= bounds->most + 0.003,
            "%s: %s is %.4f, not %.4f to %.4f: %s", what, FIELD_NAMES[field], value, bounds->least,
            bounds->most, show_json(row));
}

static void expect_amounts(const Model *model, const json_t *summary, size_t first, size_t end,
                           const char *range) {
    /* One row for each serial, with the totals in row 0. */
    Amount(*bounds)[FIELDS] = scratch_keep(alloc_zeroed((size_t)model->births + 1, sizeof *bounds));
    for (size_t i = 0; i < model->amounts.count; i++) {
        const Amount *amount = &model->amounts.items[i];
        if (amount->last_window < first || amount->first_window >= end)
            continue;
        bool inside = amount->first_window >= first && amount->last_window < end;
        int rows[] = {amount->owner,
                      amount->field != GPU_ENERGY || amount->owner == RAIL ? 0 : RAIL};
        for (size_t n = 0; n < COUNT_OF(rows); n++) {
            if (rows[n] == RAIL)
                continue;
            bounds[rows[n]][amount->field].least += inside ? amount->least : 0;
            bounds[rows[n]][amount->field].most += amount->most;
        }
    }
    json_t *by_name = scratch_keep_json(json_object()), *row;
    size_t index;
    json_array_foreach(value_at(summary, "processes"), index, row) {
        REQUIRE(!json_object_get(by_name, text_at(row, "name")), "%s: twice: %s", range,
                show_json(row));
        json_object_set(by_name, text_at(row, "name"), row);
    }
    for (int serial = 0; serial <= model->births; serial++) {
        const char *name = scratch_format("p%d", serial);
        row = serial ? json_object_get(by_name, name) : value_at(summary, "totals");
        for (int field = 0; field < FIELDS; field++)
            expect_between(row, field, &bounds[serial][field],
                           scratch_format("%s %s", range, name));
    }
}

static void expect_range(const Model *model, TestDaemon *daemon, double since_s, double until_s) {
    const char *range = scratch_format("{'since':%.3f,'until':%.3f,'limit':0}", since_s, until_s);
    json_t *summary = ask(daemon, "summary", "%s", range);
    double age_s = mac_time_s(model->mac) - since_s;
    double slack_s = age_s <= 3600 ? 0 : age_s <= 86400 ? 60 : 900;
    if (json_is_null(value_at(summary, "from"))) {
        REQUIRE(count_ended_by(model, since_s + slack_s) >=
                    count_ended_by(model, until_s - slack_s),
                "%s is empty", range);
        return;
    }
    size_t first = count_ended_by(model, number_at(summary, "from") + 0.01);
    size_t end = count_ended_by(model, number_at(summary, "to") + 0.01);
    REQUIRE(first >= count_ended_by(model, since_s - slack_s) &&
                first <= count_ended_by(model, since_s + slack_s) &&
                end >= count_ended_by(model, until_s - slack_s) &&
                end <= count_ended_by(model, until_s + slack_s),
            "%s gave %.3f to %.3f", range, number_at(summary, "from"), number_at(summary, "to"));
    double awake_s = 0;
    for (size_t i = first; i < end; i++)
        awake_s += model->windows.items[i].awake_s;
    EXPECT_NUMBER(summary, "covered_s", awake_s);
    expect_conserved(summary);
    expect_amounts(model, summary, first, end, range);
}

static void expect_agreement(uint64_t seed, double failure_chance) {
    Model model = {.mac = mac_create(), .dice = {seed}, .failure_chance = failure_chance};
    mac_baseline(model.mac);
    const struct {
        int count, awake_s;
    } plan[] = {{400, 280}, {300, 37}, {900, 1}};
    for (size_t stage = 0; stage < COUNT_OF(plan); stage++)
        for (int i = 0; i < plan[stage].count; i++)
            live_one_window(&model, plan[stage].awake_s, true);
    live_one_window(&model, 1, false);

    TestDaemon *daemon = mac_replay(model.mac);
    double now_s = mac_time_s(model.mac), longest_s = now_s - MAC_EPOCH_S;
    expect_range(&model, daemon, MAC_EPOCH_S - 1000, now_s + 1000);
    for (int i = 0; i < RANGES; i++) {
        /* Evenly over orders of magnitude, so that each resolution gets its turn. */
        double since_age_s = floor(exp(dice_between(&model.dice, log(10), log(longest_s))));
        double until_age_s = floor(dice_between(&model.dice, 0, since_age_s));
        expect_range(&model, daemon, now_s - since_age_s - 0.5, now_s - until_age_s - 0.5);
    }
    test_daemon_stop(daemon);
    ARRAY_FREE(&model.windows);
    ARRAY_FREE(&model.amounts);
}

Test(model, births_exits_reused_pids_and_sleep) {
    for (uint64_t seed = 1; seed <= 2; seed++)
        expect_agreement(seed, 0);
}

Test(model, with_rare_failed_reads) {
    for (uint64_t seed = 3; seed <= 4; seed++)
        expect_agreement(seed, 0.01);
}

Test(model, with_frequent_failed_reads) {
    for (uint64_t seed = 5; seed <= 6; seed++)
        expect_agreement(seed, 0.25);
}
