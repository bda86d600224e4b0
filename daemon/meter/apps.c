#include "daemon/meter/apps.h"

#include <string.h>

App *app_table_find(const AppTable *table, uint64_t id) {
    size_t at = ARRAY_LOWER_BOUND(&table->all, id);
    return at < table->all.count && table->all.items[at].id == id ? &table->all.items[at] : nullptr;
}

App *app_table_enter(AppTable *table, uint64_t id, const char name[NAME_BYTES]) {
    App *app = app_table_find(table, id);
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
    const App *app = app_table_find(table, id);
    return app ? app->name : "";
}

void app_table_credit(AppTable *table, ProcessTable *processes, const Reading *reading) {
    if (reading_has(reading, PART_APPS))
        for (size_t i = 0; i < reading->apps.count; i++)
            app_table_enter(table, reading->apps.items[i].id, reading->apps.items[i].name);

    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        if (!process->reading.app_id)
            continue;
        App *app = app_table_enter(table, process->reading.app_id, nullptr);
        if (app->name[0])
            memcpy(process->app, app->name, NAME_BYTES);
        app->gpu_ns += process->flows[USE_GPU_NS].step.value;
        app->tracked_cpu_ns += process->flows[USE_CPU_NS].step.value;
        app->tracked_cpu_nj += process->flows[USE_CPU_NJ].step.value;
    }
}

void app_table_drop_unused(AppTable *table, const ProcessTable *processes) {
    for (size_t i = 0; i < table->all.count; i++)
        table->all.items[i].has_process = false;
    for (size_t i = 0; i < processes->all.count; i++) {
        App *app = app_table_find(table, processes->all.items[i]->reading.app_id);
        if (app)
            app->has_process = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < table->all.count; i++)
        if (table->all.items[i].has_process || table->all.items[i].in_all_apps)
            table->all.items[kept++] = table->all.items[i];
    table->all.count = kept;
}

void app_table_finish(AppTable *table) {
    ARRAY_FREE(&table->all);
    ARRAY_FREE(&table->remainders);
}
