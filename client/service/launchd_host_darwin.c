#include "client/service/launchd_host.h"

/* launchd may wait 5 s for a program to end, and 10 s more before it starts it again. */
LaunchdHost launchd_host() {
    return (LaunchdHost){.has_launchd = true, .volume = "", .patience_ms = 30000};
}
