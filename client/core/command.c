#include "client/core/command.h"

#include <strings.h>

#include "common/text.h"

const char *command_group_title(CommandGroup group) {
    static const char *const titles[GROUP_COUNT] = {
        [GROUP_PRESENT] = "Now",
        [GROUP_PAST] = "The past",
        [GROUP_JOBS] = "Measuring work",
        [GROUP_SHARING] = "Dashboards",
        [GROUP_UPKEEP] = "Set-up and upkeep",
    };
    return titles[group];
}

const Command *command_find(const Command *const *list, const char *name) {
    for (; list && *list; list++)
        if (strcasecmp((*list)->name, name) == 0)
            return *list;
    return nullptr;
}

const Command *command_choose(const Command *const *list, const char *name, Problem *problem) {
    const Command *found = command_find(list, name);
    if (found)
        return found;
    Suggestion suggestion = {.typed = name};
    for (; list && *list; list++)
        text_suggest(&suggestion, (*list)->name);
    problem_set(problem, "unknown command \"%s\"", name);
    if (suggestion.best)
        problem_set(problem, "%s; did you mean %s?", problem->text, suggestion.best);
    return nullptr;
}

const char *value_word(const Value *value, int index) {
    for (const char *const *choice = value->choices; choice && *choice; choice++)
        if (index-- == 0)
            return *choice;
    for (const MetricTable *const *table = value->metrics; table && *table; table++) {
        if (index < (*table)->count)
            return (*table)->metrics[index].name;
        index -= (*table)->count;
    }
    return nullptr;
}
