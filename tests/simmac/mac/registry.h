#pragma once

#include <IOKit/IOKitLib.h>
#include <jansson.h>

/* The properties of the first service of this class, borrowed, or NULL. */
const json_t *registry_properties_of(const char *class);
