#include "client/show/format.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "client/show/field.h"
#include "common/units.h"

constexpr double JOULES_PER_WH = 3600.0;

Formatted format_text(const char *format, ...) {
    Formatted formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    va_end(arguments);
    return formatted;
}

/* For three significant digits. */
static int decimals_for(double value) {
    double size = fabs(value);
    return size == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
}

/* What is too small to show is not shown as nothing. */
static Formatted format_decimals(double value, int decimals, const char *unit) {
    static const double least[] = {1, 0.1, 0.01};
    if (value > 0 && value < least[decimals] / 2)
        return format_text("<%.*f%s", decimals, least[decimals], unit);
    return format_text("%.*f%s", decimals, value, unit);
}

static Formatted format_significant(double value, const char *unit) {
    return format_decimals(value, decimals_for(value), unit);
}

static Formatted format_bytes(double bytes, const char *suffix) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return format_text("%.*f %s%s", unit ? decimals_for(bytes) : 0, bytes, units[unit], suffix);
}

static Formatted format_count(double count, const char *suffix) {
    static const char *const units[] = {"", " k", " M", " G", " T", " P"};
    if (fabs(count) < 1e6)
        return format_text("%.*f%s", count == (double)(long)count ? 0 : 1, count, suffix);
    size_t unit = 0;
    for (; fabs(count) >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        count /= 1000;
    return format_text("%.*f%s%s", decimals_for(count), count, units[unit], suffix);
}

Formatted format_energy(double energy_j, double largest_j) {
    if (isnan(energy_j))
        return format_text("-");
    if (largest_j >= 1000 * JOULES_PER_WH)
        return format_significant(energy_j / (1000 * JOULES_PER_WH), " kWh");
    if (largest_j >= JOULES_PER_WH)
        return format_significant(energy_j / JOULES_PER_WH, " Wh");
    if (largest_j > 0 && largest_j < 1)
        return format_significant(energy_j * 1000, " mJ");
    return format_significant(energy_j, " J");
}

Formatted format_duration(double duration_s) {
    if (!(fabs(duration_s) < LATEST_TIME_S))
        return format_text("-");
    if (duration_s > 0 && duration_s < 0.9995)
        return format_decimals(duration_s * 1000, 0, " ms");
    if (duration_s < 59.95)
        return format_text("%.3g s", duration_s);
    long long seconds = (long long)(duration_s + 0.5);
    long long minutes = (seconds + 30) / 60;
    long long hours = (minutes + 30) / 60;
    if (seconds < 3600)
        return seconds % 60 ? format_text("%lldm %02llds", seconds / 60, seconds % 60)
                            : format_text("%lldm", minutes);
    if (minutes < 48LL * 60)
        return minutes % 60 ? format_text("%lldh %02lldm", minutes / 60, minutes % 60)
                            : format_text("%lldh", hours);
    return hours % 24 ? format_text("%lldd %lldh", hours / 24, hours % 24)
                      : format_text("%lldd", hours / 24);
}

Formatted format_value(MetricUnit unit, double value) {
    if (isnan(value))
        return format_text("-");
    switch (unit) {
    case UNIT_PERCENT:
        return format_decimals(value, fabs(value) >= 99.95 ? 0 : 1, "%");
    case UNIT_MHZ:
        return format_text("%.0f MHz", value);
    case UNIT_WATTS:
        return format_significant(value, " W");
    case UNIT_CELSIUS:
        return format_text("%.1f C", value);
    case UNIT_RPM:
        return format_text("%.0f rpm", value);
    case UNIT_BYTES:
        return format_bytes(value, "");
    case UNIT_BYTES_PER_SECOND:
        return format_bytes(value, "/s");
    case UNIT_PER_SECOND:
        return format_count(value, "/s");
    case UNIT_SECONDS:
        return format_duration(value);
    case UNIT_NANOSECONDS:
        return format_duration(value / 1e9);
    case UNIT_JOULES:
        return format_energy(value, value);
    case UNIT_NANOJOULES:
        return format_energy(value / 1e9, value / 1e9);
    case UNIT_RATIO:
        return format_text("%.2f", value);
    case UNIT_COUNT:
    case UNIT_LEVEL:
        break;
    }
    return format_count(value, "");
}

Formatted format_field(MetricUnit unit, const json_t *object, const char *key) {
    return format_value(unit, field_number(object, key));
}

Formatted format_metric(const Metric *metric, double value) {
    static const struct {
        SystemMetric metric;
        const char *names[5];
    } levels[] = {
        {SYSTEM_MEMORY_PRESSURE, {"normal", "warning", "critical"}},
        {SYSTEM_THERMAL_PRESSURE, {"nominal", "moderate", "heavy", "trapping", "sleeping"}},
        {SYSTEM_ON_BATTERY, {"no", "yes"}},
    };
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        for (size_t level = 0; level < COUNT_OF(levels[i].names); level++)
            if (metric == &system_metrics.metrics[levels[i].metric] && value == (double)level &&
                levels[i].names[level])
                return format_text("%s", levels[i].names[level]);
    return format_value(metric->unit, value);
}

Formatted format_time(const char *strftime_format, double time_s) {
    if (!(fabs(time_s) < LATEST_TIME_S))
        return format_text("-");
    Formatted formatted;
    time_t whole = (time_t)time_s;
    struct tm local;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (!localtime_r(&whole, &local) ||
        !strftime(formatted.text, sizeof formatted.text, strftime_format, &local))
        return format_text("-");
#pragma GCC diagnostic pop
    return formatted;
}

Formatted format_moment(double time_s, double now_s) {
    bool same_day = strcmp(format_time("%F", time_s).text, format_time("%F", now_s).text) == 0;
    return format_time(same_day ? "%T" : "%b %d %T", time_s);
}

Formatted format_id(const json_t *object, const char *key) {
    double id = field_number(object, key);
    return isnan(id) ? format_text("%s", field_text_or(object, key, "-")) : format_text("%.0f", id);
}

Formatted format_process_name(const json_t *row) {
    const char *name = field_text_or(row, "name", "");
    name = *name ? name : "-";
    const char *script = field_text_or(row, "script", name);
    return strcmp(script, name) == 0 ? format_text("%s", name) : format_text("%s %s", name, script);
}
