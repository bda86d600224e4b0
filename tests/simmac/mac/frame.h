/* The JSON of a frame: its sections, and the values within them. */
#pragma once

#include <jansson.h>

#include "common/buffer.h"
#include "common/problem.h"

typedef enum {
    SECTION_REGISTRY,
    SECTION_IOREPORT,
    SECTION_SMC,
    SECTION_PROCESSES,
    SECTION_COALITIONS,
    SECTION_BATTERY,
    SECTION_HOST,
    SECTION_SYSCTL,
    SECTION_NOTIFY,
    SECTION_COUNT,
} Section;

/* Sets each of `next` that the frame gives or patches to a new reference, which is null if the
 * frame removes it. Sections are never changed in place. On failure all of `next` is nullptr. */
bool frame_sections(const json_t *frame, json_t *const current[SECTION_COUNT],
                    json_t *next[SECTION_COUNT], Problem *problem);

/* A number, or a ramp at this uptime. Anything else is 0. */
int64_t frame_number_at(const json_t *value, uint64_t awake_ns);
bool frame_is_ramp(const json_t *value);
uint64_t frame_seconds_ns(const json_t *seconds);
const char *frame_text(const json_t *object, const char *key, const char *absent);
/* Appends the bytes. False if they are not pairs of hex digits. */
bool frame_hex(const json_t *hex, Buffer *bytes);
