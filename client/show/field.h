/* Reading a reply. Each of these takes a nullptr object and a missing or null field. */
#pragma once

#include <jansson.h>
#include <math.h>

/* NAN if unknown. */
static inline double number_of(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

static inline double field_number(const json_t *object, const char *key) {
    return number_of(json_object_get(object, key));
}

/* nullptr if unknown. */
static inline const char *field_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline const char *field_text_or(const json_t *object, const char *key,
                                        const char *otherwise) {
    const char *text = field_text(object, key);
    return text ? text : otherwise;
}

static inline bool field_is_true(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}
