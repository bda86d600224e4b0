/* A launchd property list, from the template in launchd/. */
#pragma once

#include "client/core/file.h"

typedef struct {
    const char *label;
    const char *const *arguments; /* ends with nullptr */
    const char *user;             /* of a LaunchDaemon; nullptr for a LaunchAgent */
    const char *log;              /* or nullptr */
} PlistFields;

/* The text, to free. nullptr if a value holds what XML cannot. */
char *plist_render(const PlistFields *fields, Failure *failure);
/* From a rendered one, the argument that follows `flag`. */
bool plist_find_argument(const char *text, const char *flag, Path *value);
