#include "client/service/launchd_host.h"

LaunchdHost launchd_host(void) {
    return (LaunchdHost){.has_launchd = false, .volume = ""};
}
