#include "client/show/notes.h"

#include <string.h>

#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/say.h"

void notes_print_simulated(const Terminal *terminal, const json_t *result) {
    if (field_is_true(result, "simulated"))
        terminal_line(terminal, STYLE_WARNING, "These figures are simulated, not a real Mac's.");
}

void notes_say_simulated(const json_t *result) {
    if (field_is_true(result, "simulated"))
        say("these figures are simulated, not a real Mac's");
}

const char *notes_reason(const json_t *result, const char *metric, bool of_process) {
    return field_text_or(json_object_get(result, "unavailable"),
                         format_text("%s%s", of_process ? "process." : "", metric).text,
                         "it was not measured");
}

static bool is_listed(const Unknowns *unknowns, const char *label) {
    size_t length = strlen(label);
    for (size_t i = 0; i < unknowns->count; i++)
        for (const char *next = unknowns->items[i].labels.items; *next;
             next += strspn(next, ", ")) {
            if (strcspn(next, ",") == length && strncmp(next, label, length) == 0)
                return true;
            next += strcspn(next, ",");
        }
    return false;
}

void unknowns_add(Unknowns *unknowns, const char *label, const char *reason) {
    if (is_listed(unknowns, label))
        return;
    size_t index = 0;
    while (index < unknowns->count && strcmp(unknowns->items[index].reason, reason) != 0)
        index++;
    if (index == unknowns->count)
        ARRAY_PUSH(unknowns)->reason = reason;
    Buffer *labels = &unknowns->items[index].labels;
    if (labels->count > 0) {
        labels->count--;
        buffer_append_text(labels, ", ");
    }
    buffer_append(labels, label, strlen(label) + 1);
}

void unknowns_free(Unknowns *unknowns) {
    for (size_t i = 0; i < unknowns->count; i++)
        ARRAY_FREE(&unknowns->items[i].labels);
    ARRAY_FREE(unknowns);
}

void unknowns_print(Unknowns *unknowns, const Terminal *terminal) {
    for (size_t i = 0; i < unknowns->count; i++)
        terminal_line(terminal, STYLE_DIM, "Unknown: %s (%s).", unknowns->items[i].labels.items,
                      unknowns->items[i].reason);
    unknowns_free(unknowns);
}
