#include "tests/simmac/mac/frame.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "common/units.h"

bool frame_is_ramp(const json_t *value) {
    return json_object_get(value, "$per_s") != nullptr;
}

uint64_t frame_seconds_ns(const json_t *seconds) {
    return (uint64_t)llround(fmax(0, json_number_value(seconds)) * 1e9);
}

int64_t frame_number_at(const json_t *value, uint64_t awake_ns) {
    if (json_is_real(value))
        return llround(json_real_value(value));
    if (!frame_is_ramp(value))
        return json_integer_value(value);
    const json_t *until = json_object_get(value, "$until_s");
    uint64_t since_ns = frame_seconds_ns(json_object_get(value, "$since_s"));
    uint64_t end_ns = until ? min_u64(awake_ns, frame_seconds_ns(until)) : awake_ns;
    double span_s = from_nano(max_u64(end_ns, since_ns) - since_ns);
    return frame_number_at(json_object_get(value, "$from"), awake_ns) +
           llround(json_number_value(json_object_get(value, "$per_s")) * span_s);
}

const char *frame_text(const json_t *object, const char *key, const char *absent) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : absent;
}

bool frame_hex(const json_t *hex, Buffer *bytes) {
    const char *digits = json_string_value(hex);
    for (; digits && *digits; digits += 2) {
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
            return false;
        *ARRAY_PUSH(bytes) = (char)strtoul((char[]){digits[0], digits[1], 0}, nullptr, 16);
    }
    return digits != nullptr;
}

static bool is_hex(const json_t *hex) {
    Buffer bytes = {};
    bool valid = frame_hex(hex, &bytes);
    ARRAY_FREE(&bytes);
    return valid;
}

static bool is_decimal(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

static bool has_good_data(json_t *value) {
    const char *key;
    size_t index;
    json_t *item;
    json_object_foreach(value, key, item) {
        if (!(strcmp(key, "$hex") == 0 ? is_hex(item) : has_good_data(item)))
            return false;
    }
    json_array_foreach(value, index, item) {
        if (!has_good_data(item))
            return false;
    }
    return true;
}

static bool check_registry(json_t *entries, Problem *problem) {
    size_t index;
    json_t *entry;
    json_array_foreach(entries, index, entry) {
        const char *class = frame_text(entry, "class", nullptr);
        if (!class || !json_is_integer(json_object_get(entry, "id")))
            return problem_set(problem, "entry %zu needs a class and an id", index);
        if (!has_good_data(json_object_get(entry, "properties")))
            return problem_set(problem, "%s has a $hex that is not pairs of hex digits", class);
        if (!check_registry(json_object_get(entry, "children"), problem))
            return false;
    }
    return true;
}

static bool check_ioreport(json_t *channels, Problem *problem) {
    size_t index;
    json_t *channel;
    json_array_foreach(channels, index, channel) {
        if (!json_is_object(channel))
            return problem_set(problem, "channel %zu is not an object", index);
        const json_t *states = json_object_get(channel, "states");
        for (size_t i = 0; i < json_array_size(states); i++)
            if (!json_is_array(json_array_get(states, i)))
                return problem_set(problem, "a state of channel %zu is not [name, ticks]", index);
    }
    return true;
}

static bool check_smc(json_t *keys, Problem *problem) {
    const char *key;
    json_t *pair;
    json_object_foreach(keys, key, pair) {
        const json_t *type = json_array_get(pair, 0);
        const json_t *bytes = json_array_get(pair, 1);
        if (!(json_is_null(type) || json_is_string(type)) ||
            !(json_is_null(bytes) || is_hex(bytes)))
            return problem_set(problem, "%s is not [type, hex bytes]", key);
    }
    return true;
}

static bool check_numbered(json_t *items, Problem *problem) {
    const char *key;
    json_t *item;
    json_object_foreach(items, key, item) {
        if (!is_decimal(key) || !json_is_object(item))
            return problem_set(problem, "\"%s\" is not a number that names an object", key);
    }
    return true;
}

static const struct {
    const char *key;
    json_type type;
    bool (*check)(json_t *, Problem *);
} section_table[SECTION_COUNT] = {
    [SECTION_REGISTRY] = {"registry", JSON_ARRAY, check_registry},
    [SECTION_IOREPORT] = {"ioreport", JSON_ARRAY, check_ioreport},
    [SECTION_SMC] = {"smc", JSON_OBJECT, check_smc},
    [SECTION_PROCESSES] = {"processes", JSON_OBJECT, check_numbered},
    [SECTION_COALITIONS] = {"coalitions", JSON_OBJECT, check_numbered},
    [SECTION_BATTERY] = {"battery", JSON_OBJECT, nullptr},
    [SECTION_HOST] = {"host", JSON_OBJECT, nullptr},
    [SECTION_SYSCTL] = {"sysctl", JSON_OBJECT, nullptr},
    [SECTION_NOTIFY] = {"notify", JSON_OBJECT, nullptr},
};

static size_t item_index(const json_t *list, const char *key) {
    size_t index;
    const json_t *item;
    json_array_foreach(list, index, item) {
        const json_t *id = json_object_get(item, "id");
        if (id && is_decimal(key) ? json_integer_value(id) == strtoll(key, nullptr, 10)
                                  : strcmp(frame_text(item, "name", ""), key) == 0)
            break;
    }
    return index;
}

/* RFC 7396, except that an object patches a list's items by their id or name. The result shares
 * with `target` all that is unchanged. */
static json_t *merged(json_t *target, json_t *patch) {
    if (!json_is_object(patch) || frame_is_ramp(patch))
        return json_deep_copy(patch);
    bool is_list = json_is_array(target);
    json_t *result = is_list || json_is_object(target) ? json_copy(target) : json_object();
    const char *key;
    json_t *change;
    json_object_foreach(patch, key, change) {
        size_t index = is_list ? item_index(result, key) : 0;
        if (json_is_null(change) && is_list)
            json_array_remove(result, index);
        else if (json_is_null(change))
            json_object_del(result, key);
        else if (!is_list)
            json_object_set_new(result, key, merged(json_object_get(result, key), change));
        else if (index < json_array_size(result))
            json_array_set_new(result, index, merged(json_array_get(result, index), change));
        else
            json_array_append_new(result, merged(nullptr, change));
    }
    return result;
}

static bool check_section(Section section, json_t *value, Problem *problem) {
    const char *key = section_table[section].key;
    if (!value || json_is_null(value))
        return true;
    if (json_typeof(value) != section_table[section].type)
        return problem_set(problem, "%s is not %s", key,
                           section_table[section].type == JSON_ARRAY ? "a list" : "an object");
    if (section_table[section].check && !section_table[section].check(value, problem))
        return problem_set(problem, "%s: %s", key, problem->text);
    return true;
}

bool frame_sections(const json_t *frame, json_t *const current[SECTION_COUNT],
                    json_t *next[SECTION_COUNT], Problem *problem) {
    bool good = true;
    for (Section section = 0; section < SECTION_COUNT; section++) {
        const char *key = section_table[section].key;
        const json_t *whole = json_object_get(frame, key);
        json_t *patch = json_object_get(json_object_get(frame, "merge"), key);
        next[section] = patch ? merged(current[section], patch) : json_deep_copy(whole);
        if (whole && patch)
            good = problem_set(problem, "%s is both given and merged", key);
        good = good && check_section(section, next[section], problem);
    }
    for (Section section = 0; section < SECTION_COUNT && !good; section++) {
        json_decref(next[section]);
        next[section] = nullptr;
    }
    return good;
}
