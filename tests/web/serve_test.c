/* `gpuprocctl serve`, over HTTP. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/web/fixture.h"

TestSuite(serve, .timeout = SUITE_TIMEOUT_S);

#define OWN_TOKEN "my-own-token-0123456789"
#define EXPECT_STATUS(response, wanted) \
    do { \
        Response got = (response); \
        cr_expect_eq(got.status, (wanted), "%d: %.200s", got.status, got.body); \
    } while (0)

static Served serve_demo(Args flags) {
    return serve_start(test_daemon_replay(DEMO)->socket_path, flags);
}

static void expect_no_start(const char *listen, int status, const char *cause) {
    Outcome outcome = RUN(GPUPROCCTL, "serve", "--socket", scratch_path("s"), "--listen", listen);
    cr_expect_eq(outcome.status, status);
    EXPECT_CONTAINS(outcome.err, cause);
}

Test(serve, listens_on_loopback_and_keeps_a_private_token_out_of_logs) {
    umask(0);
    const char *socket_path = scratch_path("new/s");
    Served served = serve_start(socket_path, nullptr);
    EXPECT_CONTAINS(served.url, "http://127.0.0.1:");
    struct stat file;
    cr_expect(stat(token_path_of(socket_path), &file) == 0 && (file.st_mode & 0777) == 0600);
    cr_expect(stat(scratch_path("new"), &file) == 0 && (file.st_mode & 0777) == 0700);
    cr_expect_eq(strlen(served.token), 32);

    Outcome outcome = program_stop(served.program, SIGTERM);
    cr_expect_eq(outcome.status, 0);
    EXPECT_LACKS(outcome.out, served.token);
    EXPECT_LACKS(outcome.err, served.token);
    cr_expect_str_eq(serve_start(socket_path, nullptr).token, served.token);
    cr_expect_str_neq(serve_start(scratch_path("another"), nullptr).token, served.token);
}

Test(serve, refuses_a_token_file_that_others_could_know) {
    const char *path = scratch_write("s.token", OWN_TOKEN);
    chmod(path, 0640);
    expect_no_start("0", 1, "is open to other users");
    chmod(scratch_write("s.token", "short\n"), 0600);
    expect_no_start("0", 1, "does not hold a token");
    const char *elsewhere = scratch_write("elsewhere", OWN_TOKEN);
    REQUIRE(chmod(elsewhere, 0600) == 0 && unlink(path) == 0 && symlink(elsewhere, path) == 0,
            "cannot link");
    expect_no_start("0", 1, "symbolic link");
}

Test(serve, takes_a_token_that_an_editor_saved) {
    TestDaemon *daemon = test_daemon_replay(DEMO);
    const char *name = strrchr(token_path_of(daemon->socket_path), '/') + 1;
    chmod(scratch_write(name, "\xEF\xBB\xBF " OWN_TOKEN "\r\n"), 0600);
    Served served = serve_start(daemon->socket_path, nullptr);
    served.token = OWN_TOKEN;
    EXPECT_STATUS(serve_request(served, "metrics", nullptr), 200);
}

Test(serve, names_what_is_wrong_with_an_address) {
    expect_no_start("70000", 2, "70000 is not a port");
    expect_no_start(serve_start(scratch_path("s"), nullptr).url, 1, "choose another with --listen");
}

Test(serve, refuses_to_allow_a_host_that_could_never_match) {
    for (Args host = ARGS("a.test,b.test", "*.test", "7478"); *host; host++) {
        Outcome outcome = RUN(GPUPROCCTL, "serve", "--socket", scratch_path("s"), "--listen", "0",
                              "--allow-host", *host);
        cr_expect_eq(outcome.status, 2);
        EXPECT_CONTAINS(outcome.err, "is not one host name");
    }
}

Test(serve, gives_data_only_for_the_token) {
    Served served = serve_demo(nullptr), wrong = served;
    for (Args path = ARGS("metrics", "api/snapshot", "api/summary"); *path; path++) {
        Response response = serve_request(served, *path, nullptr);
        EXPECT_STATUS(response, 200);
        EXPECT_CONTAINS(response.body, "train.py");
        EXPECT_CONTAINS(response.headers, "Cache-Control: no-store");
        EXPECT_LACKS(response.headers, "Access-Control-Allow");
        const char *in_url = scratch_format("%s%s?token=%s", served.url, *path, served.token);
        EXPECT_STATUS(http_request(in_url, nullptr), 401);
        for (Args token = ARGS("", OWN_TOKEN, scratch_format("%.31s", served.token),
                               scratch_format("%s0", served.token));
             *token; token++) {
            wrong.token = *token;
            EXPECT_STATUS(serve_request(wrong, *path, nullptr), 401);
        }
    }
}

Test(serve, checks_the_host_header) {
    Served served = serve_demo(ARGS("--allow-host", "a.test", "--allow-host", "b.test"));
    for (Args path = ARGS("", "metrics"); *path; path++) {
        EXPECT_STATUS(serve_request(served, *path, ARGS("-H", "Host: site.test")), 403);
        EXPECT_STATUS(serve_request(served, *path, ARGS("-0", "-H", "Host:")), 403);
        EXPECT_STATUS(serve_request(served, *path, ARGS("-H", "Host: localhost:1")), 200);
        EXPECT_STATUS(serve_request(served, *path, ARGS("-H", "Host: b.test")), 200);
    }
}

Test(serve, is_read_only) {
    TestDaemon *daemon = test_daemon_replay(DEMO);
    Served served = serve_start(daemon->socket_path, nullptr);
    for (Args verb = ARGS("POST", "PUT", "DELETE", "OPTIONS"); *verb; verb++)
        EXPECT_STATUS(serve_request(served, "api/snapshot", ARGS("-X", *verb)), 405);
    Args job = ARGS("-G", "--data-urlencode", "params={\"job\":\"j\",\"name\":\"python\"}");
    for (Args path = ARGS("api/job.start", "api/dump", "api/readings", "api/subscribe",
                          "api/process", "../s.token");
         *path; path++)
        EXPECT_STATUS(serve_request(served, *path, job), 404);
    EXPECT_COUNT(ask(daemon, "job.list", "{}"), "jobs", 0);
    cr_expect_eq(program_stop(served.program, SIGINT).status, 0);
}

Test(serve, says_what_is_wrong_with_params) {
    Served served = serve_demo(nullptr);
    for (Args query = ARGS("params=[", "since=1h", "params", "params=%7B%7D&limit=1"); *query;
         query++)
        EXPECT_STATUS(serve_request(served, scratch_format("api/summary?%s", *query), nullptr),
                      400);
    Response response = serve_request(
        served, "api/summary", ARGS("-G", "--data-urlencode", "params={\"since\":\"yesterdy\"}"));
    EXPECT_STATUS(response, 400);
    EXPECT_CONTAINS(response.body, "yesterdy");
}

Test(serve, gives_the_page_as_it_is_in_the_source) {
    Served served = serve_start(scratch_path("s"), nullptr);
    const char *folder = SOURCE_ROOT "/client/web/page";
    for (const char *names = RUN("ls", folder).out; *names; names = strchr(names, '\n') + 1) {
        const char *name = first_line(names);
        const char *path = strcmp(name, "index.html") == 0 ? "" : name;
        Response response = http_request(scratch_format("%s%s", served.url, path), nullptr);
        cr_expect(strcmp(response.body, scratch_read(scratch_format("%s/%s", folder, name))) == 0,
                  "%s differs", name);
        EXPECT_CONTAINS(response.headers, "Content-Security-Policy: default-src 'none'");
    }
}

Test(serve, fails_scrapes_while_the_daemon_is_away_and_finds_it_again) {
    const char *gpuprocd = GPUPROCD, *socket_path = scratch_path("s");
    Served served = serve_start(socket_path, nullptr);
    for (int round = 0; round < 2; round++) {
        EXPECT_STATUS(serve_request(served, "metrics", nullptr), 503);
        TestDaemon *daemon = test_daemon_start(ARGS(gpuprocd, "--socket", socket_path));
        EXPECT_CONTAINS(serve_request(served, "metrics", nullptr).body, "\ngpuproc_info{");
        test_daemon_stop(daemon);
    }
    cr_expect_eq(program_stop(served.program, SIGTERM).status, 0);
}

Test(serve, answers_many_at_once) {
    program_require("curl");
    Served served = serve_demo(nullptr);
    Outcome outcome = RUN("curl", "-q", "-sS", "--noproxy", "*", "--fail", "--fail-early",
                          "--parallel", "--parallel-immediate", "--parallel-max", "20", "-H",
                          scratch_format("Authorization: Bearer %s", served.token),
                          scratch_format("%s{metrics,api/status}#[1-30]", served.url));
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect_eq(program_stop(served.program, SIGTERM).status, 0);
}
