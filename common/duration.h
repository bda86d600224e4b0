/* Lengths of time as people type them: 90s, 1h30m, 1.5h, 2 hours, 250ms. A bare number is seconds.
 */
#pragma once

#include <stdint.h>

bool duration_parse(const char *text, uint64_t *duration_ns);
