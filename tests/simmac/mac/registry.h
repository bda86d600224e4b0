#pragma once

#include <IOKit/IOKitLib.h>
#include <jansson.h>

/* The properties of the first service of this class, borrowed. nullptr if there is no such service.
 */
const json_t *registry_properties_of(const char *class);
