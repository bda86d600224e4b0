/* How the members of a reading's structs are spelled in a recording, for writer and reader alike.
 *
 * A problem from here is the end of a sentence (" must be text, not 5"). Each caller puts its own
 * key in front with `field_blame`, so that no path is built unless something is wrong. */
#pragma once

#include "common/buffer.h"
#include "common/problem.h"
#include "daemon/source/reading.h"

/* Each type has one value that means "unknown", which is left out of a recording. */
typedef enum {
    FIELD_COUNTER, /* uint64_t; UNREAD */
    FIELD_NUMBER,  /* uint64_t; 0 */
    FIELD_KEY,     /* uint64_t, as the text that keys it in another section; 0 */
    FIELD_PID,     /* int32_t; -1 */
    FIELD_CORES,   /* int; 0 */
    FIELD_TIME,    /* double; NAN */
    FIELD_FLAG,    /* bool; false */
    FIELD_TEXT,    /* char[]; empty */
    FIELD_CLOCKS,  /* ClockTable; empty */
} FieldType;

/* A list of them ends with a nullptr key. */
typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
    size_t bytes;
} Field;

#define FIELD(key, type, owner, member) \
    {key, type, offsetof(owner, member), sizeof(((owner *)nullptr)->member)}

extern const Field clock_fields[], client_fields[], process_fields[], app_fields[], rail_fields[],
    cluster_fields[], machine_fields[];

/* A new object of the members of `owner` that are known. */
json_t *fields_json(const Field *fields, const void *owner);
void fields_clear(const Field *fields, void *owner);
/* Applies a merge patch, ignoring other keys. Null clears every field. */
bool fields_patch(const Field *fields, void *owner, json_t *patch, Problem *problem);

json_t *field_counter_json(uint64_t counter);
bool field_read_counter(const json_t *value, uint64_t *counter, Problem *problem);
/* Null reads as empty. */
bool field_read_text(const json_t *value, char *text, size_t text_bytes, Problem *problem);
/* An id as it keys an entry: decimal, with one spelling. */
bool field_read_key(const char *key, uint64_t *id);

typedef struct {
    char text[24];
} FieldKey;
FieldKey field_key(uint64_t id);

/* "energy" for a rail, "gauges" for a gauge, nullptr for a part that is a section of its own. */
const char *field_section(int part);
/* False for the gauges of metrics that the meter derives. */
bool field_is_recorded(int part);

/* Both return false. */
bool field_refuse(Problem *problem, const char *expected, const json_t *value);
bool field_blame(Problem *problem, const char *key);

/* One line, with every digit of every number. Takes the reference. */
void fields_append_line(Buffer *out, json_t *object);
