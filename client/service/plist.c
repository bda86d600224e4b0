#include "client/service/plist.h"

#include <string.h>

#include "common/buffer.h"
#include "common/text.h"

/* A line with a {field} is written once for each of the field's values, so not at all for none.
 * The word __TIME__ makes ccache 4.7 notice a change in the embedded file. */
static const char PLIST_TEMPLATE[] = {
#embed "../../launchd/agent.plist.in" suffix(, 0)
};

static const struct {
    char character;
    const char *entity;
} escapes[] = {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}};

static bool fits_in_xml(const char *text) {
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            return false;
    json_t *utf8 = json_string(text);
    bool is_utf8 = utf8 != nullptr;
    json_decref(utf8);
    return is_utf8 && !strstr(text, "\xEF\xBF\xBE") && !strstr(text, "\xEF\xBF\xBF");
}

static void append_escaped(Buffer *out, const char *text) {
    for (; *text; text++) {
        size_t i = 0;
        while (i < COUNT_OF(escapes) && escapes[i].character != *text)
            i++;
        if (i < COUNT_OF(escapes))
            buffer_append_text(out, escapes[i].entity);
        else
            buffer_append(out, text, 1);
    }
}

/* The nth value of the field that starts at `field`, or nullptr past the last. */
static const char *field_value(const PlistFields *fields, const char *field, int index) {
    if (text_skip(&field, "{argument}"))
        return fields->arguments[index];
    if (index > 0)
        return nullptr;
    if (text_skip(&field, "{label}"))
        return fields->label;
    if (text_skip(&field, "{user}"))
        return fields->user;
    if (text_skip(&field, "{log}"))
        return fields->log;
    return text_skip(&field, "{if_agent}") && !fields->user ? "" : nullptr;
}

static bool append_line(Buffer *out, const char *line, const char *end, const PlistFields *fields,
                        Failure *failure) {
    const char *field = memchr(line, '{', (size_t)(end - line));
    if (!field) {
        buffer_append(out, line, (size_t)(end - line));
        return true;
    }
    const char *rest = strchr(field, '}') + 1;
    const char *value;
    for (int i = 0; (value = field_value(fields, field, i)); i++) {
        if (!fits_in_xml(value))
            return failure_set(failure, EXIT_USAGE,
                               "a plist cannot hold \"%s\", which has a control character or is "
                               "not UTF-8",
                               value);
        buffer_append(out, line, (size_t)(field - line));
        append_escaped(out, value);
        buffer_append(out, rest, (size_t)(end - rest));
    }
    return true;
}

char *plist_render(const PlistFields *fields, Failure *failure) {
    Buffer out = {};
    for (const char *line = PLIST_TEMPLATE, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (!append_line(&out, line, end + 1, fields, failure)) {
            ARRAY_FREE(&out);
            return nullptr;
        }
    }
    buffer_append(&out, "", 1);
    return out.items;
}

static char take_character(const char **cursor) {
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (text_skip(cursor, escapes[i].entity))
            return escapes[i].character;
    return *(*cursor)++;
}

bool plist_find_argument(const char *text, const char *flag, Path *value) {
    const char *cursor = strstr(text, path_format(">%s</string>", flag).text);
    if (!cursor || !(cursor = strstr(cursor, "<string>")))
        return false;
    cursor += strlen("<string>");
    size_t length = 0;
    while (*cursor && *cursor != '<' && length < sizeof value->text - 1)
        value->text[length++] = take_character(&cursor);
    value->text[length] = '\0';
    return *cursor == '<';
}
