#include <ctype.h>
#include <string.h>

#include "client/manual/manual.h"
#include "daemon/options.h"

constexpr int NAME_BYTES = 32;

typedef struct {
    Flag flag;
    char words[NAME_BYTES];
    const char *choices[NAME_BYTES];
} Entry;

/* The value's name tells its kind: FILE or PATH, or words in lower case, as in "N|max". */
static void describe_value(Entry *entry, const char *name) {
    bool is_file = strcmp(name, "FILE") == 0 || strcmp(name, "PATH") == 0;
    entry->flag.value =
        (Value){.kind = is_file ? VALUE_FILE : VALUE_TEXT, .name = name, .choices = entry->choices};
    snprintf(entry->words, sizeof entry->words, "%s", name);
    const char **choice = entry->choices;
    char *rest;
    for (char *word = strtok_r(entry->words, "|", &rest); word;
         word = strtok_r(nullptr, "|", &rest))
        if (islower((unsigned char)*word))
            *choice++ = word;
}

const Flag **daemon_flags_create() {
    size_t count = 0;
    while (option_help[count].name)
        count++;
    const Flag **flags = alloc_zeroed(count + 1, sizeof *flags + sizeof(Entry));
    Entry *entries = (Entry *)(flags + count + 1);
    for (size_t i = 0; i < count; i++) {
        entries[i].flag = (Flag){.name = option_help[i].name, .help = option_help[i].help};
        if (option_help[i].value)
            describe_value(&entries[i], option_help[i].value);
        flags[i] = &entries[i].flag;
    }
    return flags;
}
