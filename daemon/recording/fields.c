#include "daemon/recording/fields.h"

#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

const Field clock_fields[] = {
    FIELD("time", FIELD_TIME, Clocks, time_s),
    FIELD("awake_ns", FIELD_COUNTER, Clocks, awake_ns),
    FIELD("elapsed_ns", FIELD_COUNTER, Clocks, elapsed_ns),
    {},
};

const Field client_fields[] = {
    FIELD("pid", FIELD_PID, ClientReading, pid),
    FIELD("name", FIELD_TEXT, ClientReading, name),
    FIELD("api", FIELD_TEXT, ClientReading, api),
    {},
};

const Field process_fields[] = {
    FIELD("id", FIELD_NUMBER, ProcessReading, id),
    FIELD("name", FIELD_TEXT, ProcessReading, name),
    FIELD("script", FIELD_TEXT, ProcessReading, script),
    FIELD("ppid", FIELD_PID, ProcessReading, ppid),
    FIELD("parent_id", FIELD_NUMBER, ProcessReading, parent_id),
    FIELD("app", FIELD_KEY, ProcessReading, app_id),
    FIELD("start_time", FIELD_TIME, ProcessReading, start_time_s),
    FIELD("start_awake_ns", FIELD_COUNTER, ProcessReading, start_awake_ns),
    FIELD("zombie", FIELD_FLAG, ProcessReading, zombie),
#define LIFETIME(id, name, label, unit, kind, flags, ...) \
    FIELD(((flags) & METRIC_DERIVED) ? "" : (name), FIELD_COUNTER, ProcessReading, \
          counters[LIFETIME_##id]),
#include "common/metrics.def"
    {},
};

const Field app_fields[] = {
    FIELD("name", FIELD_TEXT, AppReading, name),
    FIELD("gpu_energy_nj", FIELD_COUNTER, AppReading, gpu_energy_nj),
    FIELD("cpu_ns", FIELD_COUNTER, AppReading, cpu_ns),
    FIELD("cpu_energy_nj", FIELD_COUNTER, AppReading, cpu_energy_nj),
    FIELD("ane_energy_nj", FIELD_COUNTER, AppReading, ane_energy_nj),
    {},
};

const Field rail_fields[] = {
    FIELD("nj", FIELD_COUNTER, RailReading, nj),
    FIELD("at_ns", FIELD_COUNTER, RailReading, at_ns),
    {},
};

const Field cluster_fields[] = {
    FIELD("freq_mhz", FIELD_CLOCKS, ClusterReading, clocks),
    {},
};

const Field machine_fields[] = {
    FIELD("model", FIELD_TEXT, Machine, model),
    FIELD("gpu_cores", FIELD_CORES, Machine, gpu_cores),
    FIELD("gpu_freq_mhz", FIELD_CLOCKS, Machine, gpu_clocks),
    FIELD("memory_bytes", FIELD_NUMBER, Machine, memory_bytes),
    FIELD("gpu_memory_limit_bytes", FIELD_NUMBER, Machine, gpu_memory_limit_bytes),
    {},
};

/* A derived metric has a place in the struct but none in a recording. */
static bool has_key(const Field *field) {
    return field->key[0] != '\0';
}

bool field_refuse(Problem *problem, const char *expected, const json_t *value) {
    char *found = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII |
                                        JSON_REAL_PRECISION(15));
    problem_set(problem, " must be %s, not %.40s", expected, found ? found : "absent");
    free(found);
    return false;
}

bool field_blame(Problem *problem, const char *key) {
    char shown[NAME_BYTES];
    text_copy(shown, sizeof shown, key, strlen(key));
    return problem_set(problem, "%s%s%s", shown, problem->text[0] == ' ' ? "" : ".", problem->text);
}

FieldKey field_key(uint64_t id) {
    FieldKey key;
    snprintf(key.text, sizeof key.text, "%" PRIu64, id);
    return key;
}

bool field_read_key(const char *key, uint64_t *id) {
    if (key[0] == '\0' || (key[0] == '0' && key[1] != '\0'))
        return false;
    for (*id = 0; *key; key++)
        if (*key < '0' || *key > '9' || ckd_mul(id, *id, 10U) ||
            ckd_add(id, *id, (uint64_t)(*key - '0')))
            return false;
    return true;
}

/* Jansson's integers are signed, so the upper half of the range goes as text. */
json_t *field_counter_json(uint64_t counter) {
    return counter <= INT64_MAX ? json_integer((json_int_t)counter)
                                : json_string(field_key(counter).text);
}

bool field_read_counter(const json_t *value, uint64_t *counter, Problem *problem) {
    if (json_is_integer(value) && json_integer_value(value) >= 0) {
        *counter = (uint64_t)json_integer_value(value);
        return true;
    }
    double real = json_is_real(value) ? json_real_value(value) : -1;
    if (real >= 0 && real < 0x1p64 && real == floor(real)) {
        *counter = (uint64_t)real;
        return true;
    }
    if (json_is_string(value) && field_read_key(json_string_value(value), counter) &&
        *counter > INT64_MAX)
        return true;
    return field_refuse(problem, "a whole number from 0 up", value);
}

bool field_read_text(const json_t *value, char *text, size_t text_bytes, Problem *problem) {
    if (json_is_null(value))
        text[0] = '\0';
    else if (json_is_string(value))
        text_copy(text, text_bytes, json_string_value(value), json_string_length(value));
    else
        return field_refuse(problem, "text", value);
    return true;
}

static bool read_int32(const json_t *value, int32_t *number, Problem *problem) {
    uint64_t wide;
    if (!field_read_counter(value, &wide, problem) || wide > INT32_MAX)
        return field_refuse(problem, "a whole number from 0 to 2147483647", value);
    *number = (int32_t)wide;
    return true;
}

static bool read_clocks(const json_t *value, ClockTable *clocks, Problem *problem) {
    size_t count = json_array_size(value);
    bool valid = json_is_array(value) && count <= MAX_STATES;
    for (size_t i = 0; valid && i < count; i++) {
        const json_t *entry = json_array_get(value, i);
        clocks->mhz[i] = json_is_null(entry) ? (double)NAN : json_number_value(entry);
        valid = json_is_null(entry) || (json_is_number(entry) && clocks->mhz[i] >= 0);
    }
    clocks->count = valid ? count : 0;
    return valid || field_refuse(problem, "a list of at most 64 clocks in MHz", value);
}

static json_t *clocks_json(const ClockTable *clocks) {
    json_t *list = json_array();
    for (size_t i = 0; i < clocks->count; i++) {
        double mhz = clocks->mhz[i];
        json_array_append_new(list, mhz == floor(mhz) || isnan(mhz) ? metric_json(UNIT_MHZ, mhz)
                                                                    : json_real(mhz));
    }
    return list;
}

/* nullptr for an unknown value. */
static json_t *member_json(FieldType type, const void *member) {
    const uint64_t *number = member;
    const int32_t *small = member;
    const ClockTable *clocks = member;
    switch (type) {
    case FIELD_COUNTER:
        return *number == UNREAD ? nullptr : field_counter_json(*number);
    case FIELD_NUMBER:
        return *number == 0 ? nullptr : field_counter_json(*number);
    case FIELD_KEY:
        return *number == 0 ? nullptr : json_string(field_key(*number).text);
    case FIELD_PID:
        return *small < 0 ? nullptr : json_integer(*small);
    case FIELD_CORES:
        return *small <= 0 ? nullptr : json_integer(*small);
    case FIELD_TIME:
        return json_real(*(const double *)member);
    case FIELD_FLAG:
        return *(const bool *)member ? json_true() : nullptr;
    case FIELD_TEXT:
        return *(const char *)member ? json_string(member) : nullptr;
    case FIELD_CLOCKS:
        return clocks->count ? clocks_json(clocks) : nullptr;
    }
    return nullptr;
}

static void member_clear(const Field *field, void *member) {
    if (field->type == FIELD_COUNTER)
        *(uint64_t *)member = UNREAD;
    else if (field->type == FIELD_PID)
        *(int32_t *)member = -1;
    else if (field->type == FIELD_TIME)
        *(double *)member = NAN;
    else
        memset(member, 0, field->bytes);
}

static bool member_read(const Field *field, void *member, const json_t *value, Problem *problem) {
    switch (field->type) {
    case FIELD_KEY:
        if (json_is_string(value))
            return field_read_key(json_string_value(value), member) ||
                   field_refuse(problem, "a decimal id", value);
        return field_read_counter(value, member, problem);
    case FIELD_COUNTER:
    case FIELD_NUMBER:
        return field_read_counter(value, member, problem);
    case FIELD_PID:
    case FIELD_CORES:
        return read_int32(value, member, problem);
    case FIELD_TIME:
        *(double *)member = json_number_value(value);
        return (json_is_number(value) && fabs(json_number_value(value)) < LATEST_TIME_S) ||
               field_refuse(problem, "a time in Unix seconds", value);
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value) || field_refuse(problem, "true or false", value);
    case FIELD_TEXT:
        return field_read_text(value, member, field->bytes, problem);
    case FIELD_CLOCKS:
        return read_clocks(value, member, problem);
    }
    return true;
}

json_t *fields_json(const Field *fields, const void *owner) {
    json_t *object = json_object();
    for (const Field *field = fields; field->key; field++) {
        json_t *value = has_key(field)
                            ? member_json(field->type, (const char *)owner + field->offset)
                            : nullptr;
        if (value)
            json_object_set_new_nocheck(object, field->key, value);
    }
    return object;
}

void fields_clear(const Field *fields, void *owner) {
    for (const Field *field = fields; field->key; field++)
        member_clear(field, (char *)owner + field->offset);
}

static const Field *find_field(const Field *fields, const char *key) {
    for (const Field *field = fields; field->key; field++)
        if (field->key[0] == key[0] && has_key(field) && strcmp(field->key, key) == 0)
            return field;
    return nullptr;
}

bool fields_patch(const Field *fields, void *owner, json_t *patch, Problem *problem) {
    if (json_is_null(patch))
        fields_clear(fields, owner);
    else if (!json_is_object(patch))
        return field_refuse(problem, "an object", patch);
    const char *key;
    json_t *value;
    json_object_foreach(patch, key, value) {
        const Field *field = find_field(fields, key);
        if (!field)
            continue;
        void *member = (char *)owner + field->offset;
        if (json_is_null(value))
            member_clear(field, member);
        else if (!member_read(field, member, value, problem))
            return field_blame(problem, key);
    }
    return true;
}

const char *field_section(int part) {
    if (part < PART_RAIL)
        return nullptr;
    return part < PART_GAUGE ? "energy" : "gauges";
}

bool field_is_recorded(int part) {
    return part < PART_GAUGE || system_metrics.metrics[part - PART_GAUGE].kind != KIND_RATE;
}

void fields_append_line(Buffer *out, json_t *object) {
    char *line = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(17));
    if (!line)
        abort(); /* Out of memory. A line left out would corrupt every later reading. */
    buffer_append_text(out, line);
    free(line);
    json_decref(object);
}
