/* launchctl, with the waits and retries that its exit statuses call for. `at_boot` means the system
 * domain; otherwise a job is in the owner's graphical domain or, without one, the background one.
 */
#pragma once

#include "client/service/owner.h"

constexpr int LAUNCHCTL_RETRY_MS = 100;

typedef struct {
    bool is_loaded;
    char target[128]; /* DOMAIN/LABEL, if it is loaded */
    /* Why a program that is not running last failed, or empty. launchctl's text may change, so
     * this only ends waits early and explains them. */
    char failure[80];
} Standing;

bool launchctl_check(const Owner *owner, Failure *failure);
bool launchctl_has_graphical_login(const Owner *owner);

Standing launchctl_find(const Owner *owner, bool at_boot, const char *label);
bool launchctl_load(const Owner *owner, bool at_boot, const char *label, const char *plist_path,
                    Failure *failure);
/* Returns once it has gone from every domain. */
bool launchctl_unload(const Owner *owner, bool at_boot, const char *label, Failure *failure);
/* Loads it if it is not loaded. */
bool launchctl_restart(const Owner *owner, bool at_boot, const char *label, const char *plist_path,
                       Failure *failure);
