/* What each app used beyond its tracked processes. */
#include <stdio.h>
#include <string.h>

#include "common/units.h"
#include "daemon/meter/apps.h"

/* Rows cost memory in every window that they span, so only the largest remainders get one. */
constexpr int REMAINDER_ROWS = 10;
constexpr double REMAINDER_SHARE = 0.02;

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
    App *app = app_table_enter(table, read->id, read->name);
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
        return (Amount){};

    ARRAY(Gain) gains = {};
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
    Remainder small = {};
    for (size_t i = 0; i < gains.count; i++) {
        const Gain *gain = &gains.items[i];
        Remainder *remainder = &small;
        if (gains.count - i <= REMAINDER_ROWS || (double)gain->rank >= REMAINDER_SHARE * all_rank) {
            App *app = app_table_find(table, gain->app_id);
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
