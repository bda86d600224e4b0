#include "tests/daemon/fixtures.h"

#include <string.h>

Mac *mac_with_trainer(uint64_t *client) {
    Mac *mac = mac_create();
    uint64_t id = mac_spawn(mac, TRAINER, "trainer");
    mac_use_gpu(mac, id, 700);
    mac_use_cpu(mac, TRAINER, 800, 900);
    mac_baseline(mac);
    if (client)
        *client = id;
    return mac;
}

void mac_wait(Mac *mac, int readings, MacStep step) {
    for (int i = 0; i < readings; i++)
        mac_read(mac, step);
}

json_t *answer_of(Mac *mac, const char *method, const char *params) {
    TestDaemon *daemon = mac_replay(mac);
    json_t *result = ask(daemon, method, "%s", params);
    test_daemon_stop(daemon);
    return result;
}

json_t *snapshot_of(Mac *mac) {
    return answer_of(mac, "snapshot", "{'all':true,'detail':true}");
}

json_t *summary_of(Mac *mac) {
    json_t *summary = answer_of(mac, "summary", "{'limit':0}");
    expect_conserved(summary);
    return summary;
}

double sum_of(const json_t *rows, const char *field) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += json_number_value(json_object_get(json_array_get(rows, i), field));
    return sum;
}

void expect_conserved(const json_t *summary) {
    const json_t *rows = value_at(summary, "processes");
    for (Args field = ARGS("gpu_time_s", "gpu_energy_j"); *field; field++) {
        const char *total = scratch_format("totals.%s", *field);
        if (json_is_null(value_at(summary, total)))
            continue;
        double parts = sum_of(rows, *field);
        for (Args rest = ARGS("other", "unattributed"); *rest; rest++)
            parts += json_number_value(value_at(value_at(summary, *rest), *field));
        EXPECT_NEAR(summary, total, parts, 0.0005 * (double)(json_array_size(rows) + 4));
    }
}

void expect_unknown(const json_t *snapshot, const char *metric) {
    EXPECT_NULL(snapshot, scratch_format("system.%s", metric));
    cr_expect(json_string_length(find_at(snapshot, scratch_format("unavailable.%s", metric))) > 0,
              "no reason for %s", metric);
}

size_t count_events(const json_t *result, const char *type) {
    const json_t *events = value_at(result, "events");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count += strcmp(text_at(json_array_get(events, i), "type"), type) == 0;
    return count;
}
