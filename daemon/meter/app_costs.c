/* How dear each app's GPU time is, by the kernel's lagging counter of its GPU energy. */
#include <math.h>

#include "common/units.h"
#include "daemon/meter/apps.h"

constexpr double COUNTER_LAG_S = 1.0;
constexpr double COST_MEMORY_S = 5.0;
constexpr uint64_t COST_PERIOD_NS = 900 * NS_PER_MS;
constexpr double LEAST_TELLING_GPU_NS = 1e5;

static bool has_cost(const App *app) {
    return app->recent_nj > 0 && app->recent_ns >= LEAST_TELLING_GPU_NS;
}

/* Sets the energy that the counter gained against the GPU time of one lag earlier. */
static void update_cost(App *app, Amount energy) {
    double span_s = from_nano(energy.until_ns - energy.from_ns);
    double kept = exp(-span_s / COST_MEMORY_S);
    app->recent_nj *= kept;
    app->recent_ns *= kept;
    /* GPU time is never free: a counter that stands still is later than usual, or dead. */
    if (energy.value == 0) {
        app->lagging_ns = app->lagging_ns * kept + (double)app->gpu_ns;
        return;
    }
    double lagging_ns = (double)app->gpu_ns * fmin(1, COUNTER_LAG_S / span_s);
    app->recent_nj += (double)energy.value;
    app->recent_ns += app->lagging_ns + (double)app->gpu_ns - lagging_ns;
    app->lagging_ns = lagging_ns;
}

void app_table_read_costs(AppTable *table, const Reading *reading) {
    uint64_t now_ns = reading->clocks.awake_ns;
    if (table->costs_read_ns && now_ns - table->costs_read_ns < COST_PERIOD_NS)
        return;
    table->costs_read_ns = now_ns;
    table->has_energy = false;

    double all_nj = 0;
    double all_ns = 0;
    for (size_t i = 0; i < reading->apps.count; i++) {
        const AppReading *read = &reading->apps.items[i];
        App *app = app_table_find(table, read->id);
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
}

double app_table_cost(const AppTable *table, const Process *process, uint64_t now_ns) {
    if (table->mean_cost == 0 || from_nano(now_ns - table->costs_read_ns) > 3 * COST_MEMORY_S)
        return 1;
    const App *app = app_table_find(table, process->reading.app_id);
    return app && has_cost(app) ? app->recent_nj / app->recent_ns / table->mean_cost : 1;
}
