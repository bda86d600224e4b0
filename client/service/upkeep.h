/* What is done to an installed service. Its plist, not the command line, says where its socket is.
 * Each returns the exit status. */
#pragma once

#include "client/service/owner.h"

int upkeep_status(const Owner *owner);
int upkeep_restart(const Owner *owner);
int upkeep_uninstall(const Owner *owner);
