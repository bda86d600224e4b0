/* `service install --serve` with the real programs, under the stand-in launchctl. */
#include <unistd.h>

#include "client/web/site.h"
#include "tests/service/stage.h"
#include "tests/web/fixture.h"

TestSuite(agent, .timeout = SUITE_TIMEOUT_S);

/* `service` is the staged program's, and the plist names the real gpuprocctl beside it. */
static Stage *stage_with_real_serve() {
    Stage *stage = stage_create();
    const char *front = stage->bin, *staged = scratch_path("real/staged");
    stage_install_programs(stage, "real", GPUPROCCTL);
    stage_require_success(RUN("cp", BUILD_ROOT "/client/web/gpuproc-serve", stage->bin));
    stage_require_success(RUN("cp", STAGED_GPUPROCCTL, staged));
    stage_require_success(RUN("ln", "-sf", staged, scratch_format("%s/gpuprocctl", front)));
    stage->bin = front;
    return stage;
}

/* Under launchd it has no log in which to tell of a port that the system chose. */
static const char *unused_url() {
    Address address;
    Problem problem;
    REQUIRE(address_parse(&address, "0", &problem), "%s", problem.text);
    int fd = address_listen(&address, &problem);
    REQUIRE(fd >= 0, "%s", problem.text);
    close(fd);
    char url[URL_BYTES];
    address_url(&address, url, sizeof url);
    return scratch_format("%s", url);
}

Test(agent, serves_through_a_restart_and_leaves_nothing_behind) {
    program_require("curl");
    Stage *stage = stage_with_real_serve();
    Served served = {.url = unused_url()};
    SERVICE_OK(stage, "install", "--serve", "--listen", served.url);
    WAIT_UNTIL(exists(token_path_of(stage->socket_path)));
    served.token = first_line(scratch_read(token_path_of(stage->socket_path)));
    WAIT_UNTIL(serve_request(served, "metrics", nullptr).status == 200);

    SERVICE_OK(stage, "restart");
    Response status;
    WAIT_UNTIL((status = serve_request(served, "api/status", nullptr)).status == 200);
    EXPECT_NUMBER(parse_json(status.body), "daemon.pid", daemon_pid(stage->socket_path));

    SERVICE_OK(stage, "uninstall");
    cr_expect_str_empty(stage_leftovers(stage));
}
