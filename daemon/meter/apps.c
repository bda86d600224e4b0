#include "daemon/meter/apps.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/units.h"

#define COUNTER_LAG_S 1.0
#define COST_MEMORY_S 5.0
#define COST_PERIOD_NS (900 * NS_PER_MS)
#define LEAST_TELLING_GPU_NS 1e5

/* Rows cost memory in every window that they span, so only the largest remainders get one. */
#define REMAINDER_ROWS 10
#define REMAINDER_SHARE 0.02

static App *find(const AppTable *table, uint64_t id) {
    size_t at = ARRAY_LOWER_BOUND(&table->all, id);
    return at < table->all.count && table->all.items[at].id == id ? &table->all.items[at] : NULL;
}

static App *find_or_add(AppTable *table, uint64_t id, const char name[NAME_BYTES]) {
    App *app = find(table, id);
    if (!app) {
        size_t at = ARRAY_LOWER_BOUND(&table->all, id);
        app = ARRAY_INSERT(&table->all, at);
        app->id = id;
        app->cpu_ns = app->cpu_nj = app->ane_nj = UNREAD;
    }
    if (name && name[0])
        memcpy(app->name, name, NAME_BYTES);
    return app;
}

const char *app_table_name(const AppTable *table, uint64_t id) {
    const App *app = find(table, id);
    return app ? app->name : "";
}

void app_table_credit(AppTable *table, ProcessTable *processes, const Reading *reading) {
    if (reading_has(reading, PART_APPS))
        for (size_t i = 0; i < reading->apps.count; i++)
            find_or_add(table, reading->apps.items[i].id, reading->apps.items[i].name);

    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        if (!process->reading.app_id)
            continue;
        App *app = find_or_add(table, process->reading.app_id, NULL);
        if (app->name[0])
            memcpy(process->app, app->name, NAME_BYTES);
        app->gpu_ns += process->flows[USE_GPU_NS].step.value;
        app->tracked_cpu_ns += process->flows[USE_CPU_NS].step.value;
        app->tracked_cpu_nj += process->flows[USE_CPU_NJ].step.value;
    }
}

static bool has_cost(const App *app) {
    return app->recent_nj > 0 && app->recent_ns >= LEAST_TELLING_GPU_NS;
}

/* Sets the energy that the counter gained against the GPU time of one lag earlier. */
static void update_cost(App *app, Amount energy) {
    double span_s = from_nano(energy.until_ns - energy.from_ns);
    double lagging_ns = (double)app->gpu_ns * fmin(1, COUNTER_LAG_S / span_s);
    double kept = exp(-span_s / COST_MEMORY_S);
    app->recent_nj = app->recent_nj * kept + (double)energy.value;
    app->recent_ns = app->recent_ns * kept + app->lagging_ns + (double)app->gpu_ns - lagging_ns;
    app->lagging_ns = lagging_ns;
}

bool app_table_read_costs(AppTable *table, const Reading *reading) {
    uint64_t now_ns = reading->clocks.awake_ns;
    if (table->costs_read_ns && now_ns - table->costs_read_ns < COST_PERIOD_NS)
        return table->has_energy;
    table->costs_read_ns = now_ns;
    table->has_energy = false;

    double all_nj = 0;
    double all_ns = 0;
    for (size_t i = 0; i < reading->apps.count; i++) {
        const AppReading *read = &reading->apps.items[i];
        App *app = find(table, read->id);
        if (read->gpu_energy_nj == UNREAD)
            continue;
        Amount energy = counter_advance(&app->gpu_energy, read->gpu_energy_nj, now_ns);
        if (amount_is_measured(energy)) {
            update_cost(app, energy);
            table->gpu_energy_nj += energy.value;
            table->has_energy = true;
        } else {
            app->recent_nj = app->recent_ns = 0;
            app->lagging_ns = fmin((double)app->gpu_ns, COUNTER_LAG_S * 1e9);
        }
        app->gpu_ns = 0;
        if (has_cost(app)) {
            all_nj += app->recent_nj;
            all_ns += app->recent_ns;
        }
    }
    table->mean_cost = all_ns > 0 ? all_nj / all_ns : 0;
    return table->has_energy;
}

double app_table_cost(const AppTable *table, const Process *process, uint64_t now_ns) {
    if (table->mean_cost == 0 || from_nano(now_ns - table->costs_read_ns) > 3 * COST_MEMORY_S)
        return 1;
    const App *app = find(table, process->reading.app_id);
    return app && has_cost(app) ? app->recent_nj / app->recent_ns / table->mean_cost : 1;
}

void app_table_drop_unused(AppTable *table, const ProcessTable *processes) {
    for (size_t i = 0; i < table->all.count; i++)
        table->all.items[i].has_process = false;
    for (size_t i = 0; i < processes->all.count; i++) {
        App *app = find(table, processes->all.items[i]->reading.app_id);
        if (app)
            app->has_process = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < table->all.count; i++)
        if (table->all.items[i].has_process || table->all.items[i].in_all_apps)
            table->all.items[kept++] = table->all.items[i];
    table->all.count = kept;
}

/* The counter's gain, less what tracked processes already account for. If they are ahead, as the
 * two are not read at the same instant, the difference is kept for the next read. */
static uint64_t untracked_gain(uint64_t *baseline, uint64_t value, uint64_t *tracked) {
    if (value == UNREAD)
        return 0;
    bool comparable = *baseline != UNREAD && value >= *baseline;
    uint64_t gain = comparable ? value - *baseline : 0;
    uint64_t explained = comparable ? min_u64(gain, *tracked) : *tracked;
    *baseline = value;
    *tracked -= explained;
    return comparable ? gain - explained : 0;
}

typedef struct {
    uint64_t rank; /* smallest first */
    uint64_t app_id;
    uint64_t uses[USE_COUNT];
    bool has_ane, has_energy;
} Gain;

static Gain app_gain(AppTable *table, const AppReading *read) {
    App *app = find_or_add(table, read->id, read->name);
    if (!app->in_all_apps && table->all_ever_read && read->id > table->highest_id)
        app->cpu_ns = app->cpu_nj = app->ane_nj = 0; /* ids only count up: it is a newborn */
    app->in_all_apps = app->just_listed = true;

    uint64_t no_tracked_nj = 0;
    Gain gain = {.app_id = read->id,
                 .has_ane = read->ane_energy_nj != UNREAD,
                 .has_energy = read->cpu_energy_nj != UNREAD};
    gain.uses[USE_CPU_NS] = untracked_gain(&app->cpu_ns, read->cpu_ns, &app->tracked_cpu_ns);
    gain.uses[USE_CPU_NJ] = untracked_gain(&app->cpu_nj, read->cpu_energy_nj, &app->tracked_cpu_nj);
    gain.uses[USE_ANE_NJ] = untracked_gain(&app->ane_nj, read->ane_energy_nj, &no_tracked_nj);
    gain.rank =
        gain.has_energy ? gain.uses[USE_CPU_NJ] + gain.uses[USE_ANE_NJ] : gain.uses[USE_CPU_NS];
    return gain;
}

static void add_gain(Remainder *remainder, const Gain *gain, Amount span) {
    const bool known[USE_COUNT] = {
        [USE_CPU_NS] = true, [USE_CPU_NJ] = gain->has_energy, [USE_ANE_NJ] = gain->has_ane};
    for (int use = 0; use < USE_COUNT; use++)
        if (known[use])
            amount_merge(&remainder->uses[use],
                         (Amount){gain->uses[use], span.from_ns, span.until_ns});
}

Amount app_table_read_all(AppTable *table, ProcessTable *processes, const Reading *reading) {
    uint64_t read_ns = reading->parts[PART_ALL_APPS].read_ns;
    if (table->all_ever_read && read_ns <= table->all_read_ns)
        return (Amount){0};

    ARRAY(Gain) gains = {0};
    uint64_t highest_id = table->highest_id;
    double all_rank = 0;
    for (size_t i = 0; i < reading->all_apps.count; i++) {
        Gain gain = app_gain(table, &reading->all_apps.items[i]);
        highest_id = max_u64(highest_id, gain.app_id);
        all_rank += (double)gain.rank;
        if (gain.rank > 0 || gain.uses[USE_CPU_NS] > 0)
            *ARRAY_PUSH(&gains) = gain;
    }
    ARRAY_SORT(&gains, array_compare_keys);

    Amount span = {0, table->all_read_ns, table->all_ever_read ? read_ns : 0};
    Remainder small = {0};
    for (size_t i = 0; i < gains.count; i++) {
        const Gain *gain = &gains.items[i];
        Remainder *remainder = &small;
        if (gains.count - i <= REMAINDER_ROWS || (double)gain->rank >= REMAINDER_SHARE * all_rank) {
            App *app = find(table, gain->app_id);
            if (!app->serial)
                app->serial = ++processes->last_serial;
            remainder = ARRAY_PUSH(&table->remainders);
            remainder->serial = app->serial;
            memcpy(remainder->name, app->name, NAME_BYTES);
            if (!app->name[0])
                snprintf(remainder->name, NAME_BYTES, "app %llu", (unsigned long long)app->id);
        }
        add_gain(remainder, gain, span);
    }
    *ARRAY_PUSH(&table->remainders) = small;
    ARRAY_FREE(&gains);

    for (size_t i = 0; i < table->all.count; i++) {
        table->all.items[i].in_all_apps = table->all.items[i].just_listed;
        table->all.items[i].just_listed = false;
    }
    table->all_ever_read = true;
    table->all_read_ns = read_ns;
    table->highest_id = highest_id;
    return span;
}

void app_table_finish(AppTable *table) {
    ARRAY_FREE(&table->all);
    ARRAY_FREE(&table->remainders);
}
