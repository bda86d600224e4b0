#include "client/top/layout.h"

constexpr int FIXED_LINES = 6; /* title, facts, marks, axis, the table's header, keys */
constexpr int ROOMY_LINES = 34;
constexpr int ROOMY_COLUMNS = 120;
constexpr int MOST_CHART_LINES = 36;
constexpr int LINES_OF_ONE_CHART = 7;
constexpr int LEAST_NAME_WIDTH = 20;
constexpr int MOST_NAME_WIDTH = 40;
constexpr int LEAST_GRAPH_WIDTH = 10;
constexpr int MOST_GRAPH_WIDTH = 60;

static const Chart gpu_charts[] = {
    {SYSTEM_GPU_PERCENT, "GPU", INK_GPU, 0},       {SYSTEM_GPU_POWER, "GPU power", INK_POWER, 0},
    {SYSTEM_GPU_FREQ, "GPU clock", INK_CLOCK, 0},  {SYSTEM_GPU_TEMP, "GPU temp", INK_HEAT, 0},
    {SYSTEM_GPU_MEMORY, "GPU mem", INK_MEMORY, 0},
};

static const Chart spare_charts[] = {
    {SYSTEM_CPU_PERCENT, "CPU", INK_CPU, 0},
    {SYSTEM_MEMORY_USED, "Memory", INK_MEMORY, 0},
    {SYSTEM_SYSTEM_POWER, "Machine", INK_POWER, 0},
    {SYSTEM_BATTERY, "Battery", INK_CLOCK, 0},
};

static const Chart energy_charts[] = {
    {SYSTEM_BATTERY, "Battery", INK_CLOCK, 0},
    {SYSTEM_SYSTEM_POWER, "Machine", INK_POWER, 0},
    {SYSTEM_GPU_POWER, "GPU power", INK_GPU, 0},
    {SYSTEM_CPU_POWER, "CPU power", INK_CPU, 0},
};

static const Chart process_charts[] = {
    {PROCESS_GPU_PERCENT, "GPU", INK_GPU, 0},      {PROCESS_GPU_POWER, "GPU power", INK_POWER, 0},
    {PROCESS_CPU_PERCENT, "CPU", INK_CPU, 0},      {PROCESS_MEMORY, "Memory", INK_MEMORY, 0},
    {PROCESS_RESIDENT, "Resident", INK_MEMORY, 0},
};

static int at_most(int value, int most) {
    return value < most ? value : most;
}

static bool knows_gpu(const Top *top) {
    for (size_t i = 0; i < COUNT_OF(gpu_charts); i++)
        if (top->known & METRIC_BIT(gpu_charts[i].metric))
            return true;
    return top->listing.known & METRIC_BIT(COLUMN_GPU);
}

bool layout_has_chart(const Top *top, int system_metric) {
    for (int i = 0; !top->details.is_open && i < top->layout.chart_count; i++)
        if (top->layout.charts[i].metric == system_metric)
            return true;
    return false;
}

static void add_known_charts(Top *top, const Chart *charts, size_t count, int most) {
    Layout *layout = &top->layout;
    for (size_t i = 0; i < count && layout->chart_count < most; i++)
        if (top->known & METRIC_BIT(charts[i].metric))
            layout->charts[layout->chart_count++] = charts[i];
}

static void choose_charts(Top *top, int lines) {
    Layout *layout = &top->layout;
    bool has_gpu = knows_gpu(top);
    if (top->details.is_open) {
        for (size_t i = has_gpu ? 0 : 2; i < COUNT_OF(process_charts); i++)
            layout->charts[layout->chart_count++] = process_charts[i];
        return;
    }
    if (top->by_app)
        add_known_charts(top, energy_charts, COUNT_OF(energy_charts), MOST_CHARTS);
    if (layout->chart_count > 0)
        return;
    /* What was never known keeps one line, to say why. Without a GPU, the first says it for all. */
    for (size_t i = 0; i < (has_gpu ? COUNT_OF(gpu_charts) : 1); i++) {
        Chart *chart = &layout->charts[layout->chart_count++];
        *chart = gpu_charts[i];
        chart->lines = top->known & METRIC_BIT(chart->metric) ? 0 : 1;
    }
    int most = lines / 3 + (has_gpu ? 0 : 1);
    add_known_charts(top, spare_charts, COUNT_OF(spare_charts), at_most(most, MOST_CHARTS));
}

/* Returns how many of `lines` it used. */
static int share_lines(Layout *layout, int lines) {
    int sharing = 0;
    int used = 0;
    for (int i = 0; i < layout->chart_count; i++) {
        sharing += layout->charts[i].lines == 0;
        used += layout->charts[i].lines;
    }
    for (int i = 0; i < layout->chart_count && sharing > 0; i++) {
        Chart *chart = &layout->charts[i];
        if (chart->lines > 0)
            continue;
        chart->lines = at_most((lines - used + sharing - 1) / sharing, LINES_OF_ONE_CHART);
        used += chart->lines;
        sharing--;
    }
    return used;
}

bool layout_offers(const Top *top, ColumnId id) {
    if (!column_applies(id, top->by_app))
        return false;
    if (id == COLUMN_GPU)
        return knows_gpu(top);
    return id == COLUMN_PID || id == COLUMN_NAME || id == COLUMN_CPU || id == COLUMN_MEMORY ||
           id == COLUMN_RESIDENT || (top->listing.known & METRIC_BIT(id));
}

ColumnId layout_sorted_column(const Top *top) {
    ColumnId sort = top_sort(top);
    if (layout_offers(top, sort))
        return sort;
    return !top->by_app && knows_gpu(top) ? COLUMN_GPU : COLUMN_CPU;
}

static void share_columns(Top *top) {
    Layout *layout = &top->layout;
    layout->gap = top->screen.columns >= ROOMY_COLUMNS ? 2 : 1;
    int room = top->screen.columns - 3; /* the margin, and the gap before the graph */
    for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
        const Column *column = &table_columns[id];
        int needed = top->by_app ? column->app_room : column->process_room;
        if (id != COLUMN_NAME && layout_offers(top, id) &&
            (top->screen.columns >= needed || id == top_sort(top))) {
            layout->widths[id] = column->width;
            room -= column->width + layout->gap;
        }
    }
    /* A column that is there only to be sorted by takes the place of another. */
    if (room < LEAST_NAME_WIDTH + LEAST_GRAPH_WIDTH - 2 && layout->widths[COLUMN_GPU_POWER] &&
        top_sort(top) != COLUMN_GPU_POWER) {
        room += layout->widths[COLUMN_GPU_POWER] + layout->gap;
        layout->widths[COLUMN_GPU_POWER] = 0;
    }
    int spare = room - LEAST_NAME_WIDTH - LEAST_GRAPH_WIDTH;
    int name_width = at_most(LEAST_NAME_WIDTH + (spare > 0 ? spare / 2 : spare), MOST_NAME_WIDTH);
    layout->graph_width = at_most(room - name_width, MOST_GRAPH_WIDTH);
    if (!top->by_app)
        layout->graph_width = grid_condense(&top->timeline.grid, layout->graph_width).columns;
    layout->widths[COLUMN_NAME] = room - layout->graph_width;
}

int layout_graph_column(const Top *top) {
    return top->screen.columns - top->layout.graph_width;
}

void layout_plan(Top *top) {
    Layout *layout = &top->layout;
    int air = top->screen.lines >= ROOMY_LINES ? 1 : 0; /* above the charts, and below them */
    *layout = (Layout){.charts_line = 2 + air};
    int free_lines = top->screen.lines - FIXED_LINES - 2 * air;
    bool lists_apps = top->by_app && !top->details.is_open;
    int twentieths = lists_apps || !knows_gpu(top) ? 9 : 12;
    int lines = at_most((free_lines * twentieths + (lists_apps ? 0 : 10)) / 20, MOST_CHART_LINES);
    if (top->details.is_open)
        lines = at_most(lines, free_lines - 8);
    choose_charts(top, lines);
    layout->axis_line = layout->charts_line + share_lines(layout, lines) + 1;
    layout->lower_line = layout->axis_line + 1 + air;
    /* Apps have the machine's energy above them, and the rest and the list's reach below. */
    layout->rows_line = layout->lower_line + (lists_apps ? 2 : 1);
    layout->row_count = top->screen.lines - 1 - layout->rows_line - (lists_apps ? 2 : 0);
    share_columns(top);
}
