/* Durations and moments. */
#include <math.h>

#include "common/duration.h"
#include "common/moment.h"
#include "tests/fuzz/fuzz.h"

constexpr double NOW_S = 1900000000.0;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 0);
    char *text = fuzz_text(data, size);
    uint64_t duration_ns = 0;
    double moment_s = 0;
    bool is_duration = duration_parse(text, &duration_ns);
    bool is_moment = moment_parse(text, NOW_S, &moment_s);
    FUZZ_CHECK(!is_moment || isfinite(moment_s));

    /* Neither letter case nor the blanks around it change what a text means. */
    size_t length = strlen(text);
    char *variant = calloc(length + 3, 1);
    FUZZ_CHECK(variant);
    variant[0] = variant[length + 1] = ' ';
    for (size_t i = 0; i < length; i++)
        variant[i + 1] = (char)(text[i] >= 'a' && text[i] <= 'z' ? text[i] - 'a' + 'A' : text[i]);
    uint64_t variant_ns = 0;
    double variant_s = 0;
    FUZZ_CHECK(duration_parse(variant, &variant_ns) == is_duration);
    FUZZ_CHECK(!is_duration || variant_ns == duration_ns);
    FUZZ_CHECK(moment_parse(variant, NOW_S, &variant_s) == is_moment);
    FUZZ_CHECK(!is_moment || variant_s == moment_s);
    free(variant);
    free(text);
    return 0;
}
