/* The conditions of `wait` and `--budget`. */
#include <math.h>

#include "client/jobs/condition.h"
#include "tests/fuzz/fuzz.h"

static const MetricTable *const tables[] = {&system_metrics, &process_metrics, &account_metrics,
                                            nullptr};

static void check_condition(const Condition *condition) {
    double limit = condition->limit;
    const char *sign = condition->sign;
    FUZZ_CHECK(isfinite(limit));
    FUZZ_CHECK(!condition_holds(condition, NAN));
    FUZZ_CHECK(condition_holds(condition, limit) == (sign[0] != '!' && sign[1] == '='));
    FUZZ_CHECK(condition_holds(condition, INFINITY) == (sign[0] == '>' || sign[0] == '!'));
    FUZZ_CHECK(condition_holds(condition, -INFINITY) == (sign[0] == '<' || sign[0] == '!'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = fuzz_text(data, size);
    Conditions conditions = {};
    Problem problem = {};
    if (conditions_parse(&conditions, text, tables, &problem)) {
        FUZZ_CHECK(conditions.count > 0);
        for (size_t i = 0; i < conditions.count; i++)
            check_condition(&conditions.items[i]);
    } else {
        FUZZ_CHECK(problem.text[0]);
    }
    ARRAY_FREE(&conditions);
    free(text);
    return 0;
}
