#include "daemon/daemon.h"

int main(int argc, char **argv) {
    int exit_status;
    Daemon *daemon = daemon_start(uv_default_loop(), argc, argv, false, &exit_status);
    if (daemon) {
        uv_run(uv_default_loop(), UV_RUN_DEFAULT);
        exit_status = daemon_destroy(daemon);
    }
    uv_loop_close(uv_default_loop());
    return exit_status;
}
