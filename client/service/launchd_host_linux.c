#include "client/service/launchd_host.h"

LaunchdHost launchd_host() {
    return (LaunchdHost){.has_launchd = false, .volume = ""};
}
