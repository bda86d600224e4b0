/* A real Prometheus over two Macs, and the queries of the dashboard. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/text.h"
#include "tests/web/fixture.h"

TestSuite(prometheus, .timeout = SUITE_TIMEOUT_S);

#define LISTENING "msg=\"Listening on\" address="

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    return at ? scratch_format("%.*s%s%s", (int)(at - text), text, new,
                               replaced(at + strlen(old), old, new))
              : text;
}

static json_t *dashboard() {
    return parse_json(scratch_read(SOURCE_ROOT "/docs/grafana-dashboard.json"));
}

/* With the variables filled in, as Grafana would. */
static const char *query_of(const json_t *target, const char *interval) {
    const char *query = replaced(text_at(target, "expr"), "$instance", ".+");
    query = replaced(replaced(query, "$__range", "10m"), "$__rate_interval", "1m");
    return replaced(query, "$__interval", interval);
}

/* Its GPU's energy stays at 10 J, and a job goes on for as long as the test may. */
static TestDaemon *start_mac_with_job() {
    Mac *mac = mac_with_hostile_names();
    uint64_t client = mac_connect(mac, 100);
    for (int second = 0; second < SUITE_TIMEOUT_S; second++) {
        mac_use_gpu(mac, client, 0.5);
        mac_read(mac, (MacStep){});
    }
    const char *gpuprocd = GPUPROCD;
    TestDaemon *daemon =
        test_daemon_start(ARGS(gpuprocd, "--replay", mac_recording(mac), "--speed", "1"));
    ask(daemon, "snapshot", "{}"); /* It waits for the first window. */
    ask(daemon, "job.start", "{'job':'train','pid':100}");
    return daemon;
}

/* Returns its host and port. */
static const char *serve_mac(TestDaemon *daemon) {
    const char *token = token_path_of(daemon->socket_path);
    chmod(scratch_write(strrchr(token, '/') + 1, scratch_read(scratch_path("gpuproc.token"))),
          0600);
    const char *url = serve_start(daemon->socket_path, nullptr).url;
    return replaced(replaced(url, "http://", ""), "/", "");
}

/* The manual's configuration, for these targets and at a quicker pace. Returns the query URL. */
static const char *start_prometheus(const char *first, const char *second) {
    const char *yaml = strstr(scratch_read(SOURCE_ROOT "/docs/prometheus.md"), "```yaml\n");
    REQUIRE(yaml && text_skip(&yaml, "```yaml\n"), "the manual has no configuration");
    yaml = scratch_format("%.*s", (int)strcspn(yaml, "`"), yaml);
    yaml = replaced(replaced(yaml, "mac1.local:7478", first), "mac2.local:7478", second);
    REQUIRE(!strstr(yaml, ":7478"), "the manual has other targets than the test's");
    const char *config = scratch_write("prometheus.yml", replaced(yaml, "15s", "1s"));
    Program *program = program_start(
        (Launch){.argv = ARGS("prometheus", "--config.file", config, "--storage.tsdb.path",
                              scratch_path("data"), "--web.listen-address", "127.0.0.1:0")});
    WAIT_UNTIL(program_has_ended(program) || (strstr(program_err(program), LISTENING) &&
                                              strstr(program_err(program), "Server is ready")));
    REQUIRE(!program->ended, "%s", program_err(program));
    const char *address = strstr(program_err(program), LISTENING) + strlen(LISTENING);
    return scratch_format("http://%.*s/api/v1/query", (int)strcspn(address, " \n"), address);
}

/* The first value of the result, or NAN if it is empty. */
static double evaluate(const char *url, const char *query) {
    Response response =
        http_request(url, ARGS("--data-urlencode", scratch_format("query=%s", query)));
    REQUIRE(response.status == 200, "%s: %s", query, response.body);
    const json_t *value = find_at(parse_json(response.body), "data.result[0].value[1]");
    return value ? strtod(json_string_value(value), nullptr) : NAN;
}

Test(prometheus, sums_the_energy_of_two_macs_and_answers_every_query_of_the_dashboard) {
    program_require("prometheus");
    scratch_write("gpuproc.token", "one-token-for-the-whole-rack\n");
    TestDaemon *demo = test_daemon_replay(DEMO);
    const char *url = start_prometheus(serve_mac(demo), serve_mac(start_mac_with_job()));
    WAIT_UNTIL(evaluate(url, "count(count_over_time(gpuproc_info[10m]) >= 3)") == 2);

    double wanted_j = number_at(ask(demo, "summary", "{}"), "totals.gpu_energy_j") + 10;
    cr_expect_float_eq(evaluate(url, "sum(last_over_time(gpuproc_gpu_energy_joules_total[10m]))"),
                       wanted_j, 0.01);

    const json_t *panels = value_at(dashboard(), "panels");
    cr_expect_gt(json_array_size(panels), 10);
    for (size_t i = 0; i < json_array_size(panels); i++) {
        const json_t *targets = value_at(json_array_get(panels, i), "targets");
        for (size_t j = 0; j < json_array_size(targets); j++) {
            const char *query = query_of(json_array_get(targets, j), "1s");
            for (double start_s = wait_clock_s(); !isfinite(evaluate(url, query));)
                wait_pause(start_s, WAIT_LIMIT_S, query, __FILE__, __LINE__);
        }
    }
}

/* promtool's series have a sample a minute. */
Test(prometheus, the_dashboard_counts_a_process_that_came_and_went_between_two_scrapes) {
    program_require("promtool");
    json_t *test = parse_quoted(
        "{'tests':[{'interval':'1m','input_series':[],'promql_expr_test':[{'eval_time':'12m',"
        "'exp_samples':[]}]}]}");
    const struct {
        const char *name, *joules;
        int wanted_wh;
    } cases[] = {
        {"brief", "_x6 7200x6", 2},
        {"older", "36000x6 39600x5", 1},
        {"restarted", "36000x6 3600 7200x4", 2},
        {"unread", "36000x4 stale _x3 46800x3", 3},
    };
    json_t *series = value_at(test, "tests[0].input_series");
    json_t *check = value_at(test, "tests[0].promql_expr_test[0]");
    json_array_append_new(series, json_pack("{ssss}", "series",
                                            "gpuproc_gpu_energy_joules_total{instance='mac'}",
                                            "values", "0+9000x12"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = scratch_format(
            "gpuproc_process_gpu_energy_joules_total{instance='mac',name='%s'}", cases[i].name);
        json_array_append_new(series,
                              json_pack("{ssss}", "series", name, "values", cases[i].joules));
        json_array_append_new(value_at(check, "exp_samples"),
                              json_pack("{sssi}", "labels",
                                        scratch_format("{name='%s'}", cases[i].name), "value",
                                        cases[i].wanted_wh));
    }
    const json_t *target = value_at(dashboard(), "panels[type=bargauge].targets[0]");
    json_object_set_new(check, "expr", json_string(query_of(target, "1m")));
    const char *file = scratch_write("rules.yml", scratch_keep(json_dumps(test, 0)));
    Outcome outcome = RUN("promtool", "test", "rules", file);
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
}
