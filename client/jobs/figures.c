#include "client/jobs/figures.h"

#include <string.h>

#include "client/report/report.h"
#include "client/show/field.h"
#include "client/show/notes.h"

#define FIGURE(key, text, its_unit) {.name = (key), .label = (text), .unit = (its_unit)},

/* clang-format off */
static const Metric figures[] = {
    FIGURE("wall_s", "Wall time", UNIT_SECONDS)
#define ACCOUNT(id, key, text, its_unit, ...) FIGURE(key, text, its_unit)
#include "common/metrics.def"
    FIGURE("gpu_power_w", "GPU power", UNIT_WATTS)
    FIGURE("cpu_power_w", "CPU power", UNIT_WATTS)
    FIGURE("gpu_freq_mhz", "GPU clock", UNIT_MHZ)
    FIGURE("gpu_throttled_s", "Time throttled", UNIT_SECONDS)
    FIGURE("system_energy_j", "Machine's energy", UNIT_JOULES)
};
/* clang-format on */

const MetricTable job_figures = {"job", figures, (int)COUNT_OF(figures)};

/* No process has these, so they are the whole machine's during the job. */
static bool is_machines(const Metric *figure) {
    return strcmp(figure->name, "system_energy_j") == 0 ||
           strcmp(figure->name, "ane_energy_j") == 0;
}

double figure_value(const json_t *report, const Metric *figure) {
    if (strcmp(figure->name, "wall_s") == 0)
        return field_number(report, figure->name);
    return field_number(json_object_get(report, is_machines(figure) ? "machine" : "totals"),
                        figure->name);
}

const char *figure_gap(const json_t *report, const Metric *figure) {
    if (isnan(figure_value(report, figure)))
        return notes_reason(report, figure->name, false);
    const json_t *measured_s = json_object_get(json_object_get(report, "machine"), "measured_s");
    if (is_machines(figure) && report_falls_short(field_number(measured_s, figure->name),
                                                  field_number(report, "covered_s")))
        return "it was measured for only a part of the job";
    return field_text(json_object_get(report, "incomplete"), figure->name);
}

double figure_margin(const json_t *report, const Metric *figure) {
    static const struct {
        const char *figure, *gpu_part;
    } parts[] = {
        {"gpu_time_s", "gpu_time_s"},     {"gpu_percent_avg", "gpu_percent_avg"},
        {"gpu_energy_j", "gpu_energy_j"}, {"energy_j", "gpu_energy_j"},
        {"gpu_power_w", "gpu_power_w"},
    };
    const json_t *totals = json_object_get(report, "totals");
    double share = field_number(totals, "unread_gpu_time_s") / field_number(totals, "gpu_time_s");
    for (size_t i = 0; i < COUNT_OF(parts) && share > 0; i++)
        if (strcmp(parts[i].figure, figure->name) == 0)
            return share * field_number(totals, parts[i].gpu_part);
    return 0;
}
