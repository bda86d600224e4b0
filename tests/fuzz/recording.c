/* A recording, through the reader, the meter and the history, and out of every method. */
#include <math.h>

#include "common/alloc.h"
#include "tests/fuzz/embedded_daemon.h"
#include "tests/fuzz/fuzz.h"

static double amount_of(const json_t *row, const char *name) {
    return json_number_value(json_object_get(row, name));
}

static void check_conserved(const json_t *summary, const char *name) {
    double total = amount_of(json_object_get(summary, "totals"), name);
    if (total == 0) /* or unknown */
        return;
    double parts = amount_of(json_object_get(summary, "other"), name) +
                   amount_of(json_object_get(summary, "unattributed"), name);
    const json_t *rows = json_object_get(summary, "processes");
    for (size_t i = 0; i < json_array_size(rows); i++)
        parts += amount_of(json_array_get(rows, i), name);
    FUZZ_CHECK(total > 0 && fabs(parts - total) <= 1e-3 + 1e-6 * total);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char requests[] =
        "{\"method\":\"snapshot\",\"params\":{\"all\":true,\"detail\":true}}"
        "{\"method\":\"snapshot\",\"params\":{\"by\":\"app\"}}"
        "{\"method\":\"summary\",\"params\":{\"by\":\"app\",\"since\":\"2s\"}}"
        "{\"method\":\"history\",\"params\":{\"name\":\"t\"}}"
        "{\"method\":\"history\"}{\"method\":\"events\"}{\"method\":\"clients\"}"
        "{\"method\":\"counters\"}{\"method\":\"process\",\"params\":{\"pid\":31}}";
    if (!embedded_daemon_start(data, size))
        return 0;
    json_decref(embedded_daemon_exchange(requests, sizeof requests - 1, SIZE_MAX));
    json_t *summary = embedded_daemon_ask("{\"method\":\"summary\",\"params\":{\"limit\":2}}");
    check_conserved(summary, "gpu_time_s");
    check_conserved(summary, "gpu_energy_j");
    json_decref(summary);
    embedded_daemon_stop();
    return 0;
}
