#include "daemon/methods/params.h"

#include <math.h>
#include <string.h>

#include "common/buffer.h"
#include "common/duration.h"
#include "common/text.h"

constexpr int QUOTED_BYTES = 100;
constexpr int LONGEST_S = 366 * 86400;

const json_t *param_value(const json_t *params, const Param *param) {
    const json_t *value = params ? json_object_get(params, param->name) : nullptr;
    return json_is_null(value) ? nullptr : value;
}

bool param_refuse(const Param *param, const json_t *value, const char *expected, Problem *problem) {
    Buffer encoded = {};
    buffer_append_json(&encoded, value);
    char quoted[QUOTED_BYTES];
    text_copy(quoted, sizeof quoted, encoded.items, encoded.count);
    problem_set(problem, "%s: %s%s is not %s", param->name, quoted,
                encoded.count >= sizeof quoted ? "..." : "", expected);
    ARRAY_FREE(&encoded);
    return false;
}

bool problem_unknown(Problem *problem, const char *what, const char *typed,
                     const char *suggestion) {
    if (suggestion)
        return problem_set(problem, "unknown %s \"%.*s\"; did you mean \"%s\"?", what, QUOTED_BYTES,
                           typed, suggestion);
    return problem_set(problem, "unknown %s \"%.*s\"", what, QUOTED_BYTES, typed);
}

size_t value_item_count(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : value != nullptr;
}

const json_t *value_item(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

bool value_count(const json_t *value, size_t *count) {
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    char digits[16];
    if (json_is_string(value) && text_tidy(digits, sizeof digits, json_string_value(value)) &&
        digits[0] && !digits[strspn(digits, "0123456789")])
        number = strtod(digits, nullptr);
    if (!(number >= 0 && number <= INT32_MAX && number == floor(number)))
        return false;
    *count = (size_t)number;
    return true;
}

bool param_flag(const json_t *params, const Param *param, bool *flag, Problem *problem) {
    const json_t *value = param_value(params, param);
    if (value && !json_is_boolean(value))
        return param_refuse(param, value, "true or false", problem);
    *flag = value ? json_is_true(value) : *flag;
    return true;
}

bool param_count(const json_t *params, const Param *param, size_t *count, Problem *problem) {
    const json_t *value = param_value(params, param);
    return !value || value_count(value, count) ||
           param_refuse(param, value, "a whole number from 0 to 2147483647", problem);
}

bool param_text(const json_t *params, const Param *param, char *text, size_t text_bytes,
                Problem *problem) {
    static const char blanks[] = " \t\r\n";
    const json_t *value = param_value(params, param);
    if (!value)
        return true;
    const char *start = json_is_string(value) ? json_string_value(value) : "";
    start += strspn(start, blanks);
    size_t length = strlen(start);
    while (length > 0 && strchr(blanks, start[length - 1]))
        length--;
    if (length == 0 || length >= text_bytes) {
        char expected[48];
        snprintf(expected, sizeof expected, "text of 1 to %zu bytes", text_bytes - 1);
        return param_refuse(param, value, expected, problem);
    }
    memcpy(text, start, length);
    text[length] = '\0';
    return true;
}

bool param_choice(const json_t *params, const Param *param, const char *const *choices, int *index,
                  Problem *problem) {
    const json_t *value = param_value(params, param);
    if (!value)
        return true;
    char word[LABEL_BYTES];
    bool is_word = json_is_string(value) && text_tidy(word, sizeof word, json_string_value(value));
    Problem expected = {""};
    for (int i = 0; choices[i]; i++) {
        if (is_word && strcmp(word, choices[i]) == 0) {
            *index = i;
            return true;
        }
        const char *joint = choices[i + 1] ? ", " : " or ";
        problem_set(&expected, "%s%s%s", expected.text, i ? joint : "", choices[i]);
    }
    return param_refuse(param, value, expected.text, problem);
}

bool param_duration(const json_t *params, const Param *param, uint64_t *duration_ns,
                    Problem *problem) {
    const json_t *value = param_value(params, param);
    if (!value)
        return true;
    double seconds = json_number_value(value);
    if (json_is_string(value) && duration_parse(json_string_value(value), duration_ns))
        seconds = from_nano(*duration_ns);
    *duration_ns = seconds > 0 && seconds <= LONGEST_S ? (uint64_t)round(seconds * 1e9) : 0;
    return *duration_ns > 0 ||
           param_refuse(param, value, "a duration above 0 and up to a year", problem);
}

bool param_pids(const json_t *params, const Param *param, int32_t *pids, size_t most, size_t *count,
                Problem *problem) {
    const json_t *value = param_value(params, param);
    if (!value)
        return true;
    *count = value_item_count(value);
    if (*count > most)
        return problem_set(problem, "%s: takes at most %zu, not %zu", param->name, most, *count);
    size_t pid = 0;
    bool valid = *count > 0;
    for (size_t i = 0; i < *count && valid; i++) {
        valid = value_count(value_item(value, i), &pid);
        pids[i] = (int32_t)pid;
    }
    return valid ||
           param_refuse(param, value, most > 1 ? "a pid or a list of pids" : "a pid", problem);
}
