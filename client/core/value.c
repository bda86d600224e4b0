#include "client/core/value.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "client/core/file.h"
#include "common/duration.h"
#include "common/moment.h"
#include "common/socket_path.h"
#include "common/text.h"

/* Not isspace, which on macOS takes the last byte of an "à" for a space in a UTF-8 locale. */
static char *trim(char *text) {
    static const char spaces[] = " \t\n\v\f\r";
    text += strspn(text, spaces);
    for (size_t end = strlen(text); end > 0 && strchr(spaces, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static json_t *parse_integer(const char *text, long least, const char *what, Problem *problem) {
    char *end;
    errno = 0;
    long number = strtol(text, &end, 10);
    if (end != text && !*end && !errno && number >= least && number <= INT32_MAX)
        return json_integer(number);
    problem_set(problem, "\"%s\" is not %s", text, what);
    return nullptr;
}

static void explain_choices(const Value *value, const char *text, Problem *problem) {
    Suggestion suggestion = {.typed = text};
    int count = 0;
    for (; value_word(value, count); count++)
        text_suggest(&suggestion, value_word(value, count));
    if (!value->metrics) {
        problem_set(problem, "\"%s\" is not one of", text);
        for (int i = 0; i < count; i++)
            problem_set(problem, "%s%s %s", problem->text, i ? "," : "", value_word(value, i));
    } else if (suggestion.best) {
        problem_set(problem, "unknown metric \"%s\"; did you mean %s?", text, suggestion.best);
    } else {
        problem_set(problem, "unknown metric \"%s\"; `gpuprocctl help metric-names` lists them",
                    text);
    }
}

static json_t *parse_choice(const Value *value, char *text, Problem *problem) {
    if (value->metrics)
        for (char *dash = text; (dash = strchr(dash, '-'));)
            *dash = '_';
    for (int i = 0; value_word(value, i); i++)
        if (strcasecmp(value_word(value, i), text) == 0)
            return json_string(value_word(value, i));
    explain_choices(value, text, problem);
    return nullptr;
}

/* Spaces separate too, so that `--pid "$(pgrep python)"` works. */
static json_t *parse_list(const Value *value, char *text, Problem *problem) {
    static const char separators[] = ", \t\r\n";
    json_t *list = json_array();
    char *rest;
    for (char *word = strtok_r(text, separators, &rest); word;
         word = strtok_r(nullptr, separators, &rest)) {
        json_t *item = value->kind == VALUE_PIDS ? parse_integer(word, 0, "a pid", problem)
                                                 : parse_choice(value, word, problem);
        if (!item) {
            json_decref(list);
            return nullptr;
        }
        json_array_append_new(list, item);
    }
    if (json_array_size(list) > 0)
        return list;
    json_decref(list);
    problem_set(problem, "the list is empty");
    return nullptr;
}

static json_t *parse_text(const char *text, Problem *problem) {
    json_t *string = json_string(text);
    if (!string)
        problem_set(problem, "\"%s\" is not UTF-8", text);
    return string;
}

static json_t *parse_duration(const char *text, Problem *problem) {
    uint64_t duration_ns;
    if (duration_parse(text, &duration_ns) && duration_ns > 0)
        return parse_text(text, problem);
    problem_set(problem, "\"%s\" is not a duration above 0, such as 90s, 5m or 1h30m", text);
    return nullptr;
}

bool value_is_relative_time(const char *text) {
    uint64_t duration_ns;
    return strcasecmp(text, "unplugged") == 0 || duration_parse(text, &duration_ns);
}

static json_t *parse_time(const char *text, Problem *problem) {
    double moment_s;
    if (strcasecmp(text, "unplugged") == 0)
        return json_string("unplugged");
    if (moment_parse(text, (double)time(nullptr), &moment_s))
        return parse_text(text, problem);
    problem_set(problem,
                "\"%s\" is not a duration or a time, such as 1h30m, 02:00, '2027-01-15 08:00' or "
                "unplugged",
                text);
    return nullptr;
}

static json_t *parse_trimmed(const Value *value, char *text, Problem *problem) {
    switch (value->kind) {
    case VALUE_COUNT:
        return parse_integer(text, 0, "a whole number from 0 up", problem);
    case VALUE_DURATION:
        return parse_duration(text, problem);
    case VALUE_TIME:
        return parse_time(text, problem);
    case VALUE_CHOICE:
        return parse_choice(value, text, problem);
    case VALUE_PIDS:
    case VALUE_LIST:
        return parse_list(value, text, problem);
    default:
        return parse_text(text, problem);
    }
}

/* Shells leave the tilde of `--output=~/run.jsonl` alone. */
static json_t *parse_path(const char *text) {
    const char *home = strncmp(text, "~/", 2) == 0 ? socket_path_home() : nullptr;
    return json_string_nocheck(home ? path_format("%s%s", home, text + 1).text : text);
}

json_t *value_parse(const Value *value, const char *text, Problem *problem) {
    if (value->kind == VALUE_NONE)
        return json_true();
    if (value->kind == VALUE_FILE && *text)
        return parse_path(text);
    char *copy = alloc_string(text);
    char *trimmed = trim(copy);
    json_t *parsed = nullptr;
    if (*trimmed)
        parsed = parse_trimmed(value, trimmed, problem);
    else
        problem_set(problem, "the value is empty");
    free(copy);
    return parsed;
}
