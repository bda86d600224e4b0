/* All that ties the `service` command to a real Mac. The build picks the file that defines it. */
#pragma once

#include <sys/types.h>

typedef struct {
    bool has_launchd;
    const char *volume; /* goes before /bin/launchctl, /Library and an account's home folder */
    uid_t root_uid;
    int patience_ms; /* for each thing that launchd does in its own time */
} LaunchdHost;

LaunchdHost launchd_host();
