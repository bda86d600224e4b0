/* Values for people, with their units. Unknown (NAN) is a dash. */
#pragma once

#include "common/alloc.h"
#include "common/metrics.h"

/* Returned by value, so `format_value(...).text` lasts to the end of the statement. */
typedef struct {
    char text[200];
} Formatted;

[[gnu::format(printf, 1, 2)]]
Formatted format_text(const char *format, ...);

/* "85.7%", "31.5 W", "38.2 GiB", "1.25 Wh", "1h 05m". All ASCII. */
Formatted format_value(MetricUnit unit, double value);
/* As format_value, but a level has its name, such as "nominal". */
Formatted format_metric(const Metric *metric, double value);
/* The field `key` of a reply's object. */
Formatted format_field(MetricUnit unit, const json_t *object, const char *key);
/* In the unit that suits `largest_j`, so that a column has one unit. */
Formatted format_energy(double energy_j, double largest_j);
/* "250 ms", "12.4 s", "5m 03s", "1h 05m", "2d 3h". Drops a part that is 0: "1h". */
Formatted format_duration(double duration_s);

/* In the user's time zone: */
Formatted format_time(const char *strftime_format, double time_s);
/* "02:00:05" on the day of `now_s`, else "Jan 14 02:00:05". */
Formatted format_moment(double time_s, double now_s);

/* An id such as a pid, with all its digits. */
Formatted format_id(const json_t *object, const char *key);
/* A row's name, with its script if it has one: "python3.12 train.py". Not yet safe to print. */
Formatted format_process_name(const json_t *row);
