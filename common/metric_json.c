/* Apart from the table, so that a program that only reads that need not load libm. */
#include <math.h>

#include "common/metrics.h"

json_t *metric_json(MetricUnit unit, double value) {
    if (!(fabs(value) < 0x1p53))
        return json_null();
    double rounded = metric_unit_is_whole(unit) ? round(value) : round(value * 1e6) / 1e6;
    return rounded == round(rounded) ? json_integer((json_int_t)rounded) : json_real(rounded);
}
