/* A launchd property list, from the template in launchd/. */
#pragma once

#include "client/service/file.h"

/* A line with a {field} is written once for each of the field's values, so not at all for none. */
extern const char PLIST_TEMPLATE[];

typedef struct {
    const char *label;
    const char *const *arguments; /* ends with NULL */
    const char *user;             /* of a LaunchDaemon; NULL for a LaunchAgent */
    const char *log;              /* or NULL */
} PlistFields;

/* The text, to free. NULL if a value holds what XML cannot. */
char *plist_render(const PlistFields *fields, Failure *failure);
/* From a rendered one, the argument that follows `flag`. */
bool plist_find_argument(const char *text, const char *flag, Path *value);
