#include "client/core/invocation.h"

#include <getopt.h>
#include <string.h>

#include "client/core/flags.h"
#include "client/core/value.h"
#include "client/show/format.h"
#include "common/buffer.h"
#include "common/duration.h"
#include "common/text.h"

constexpr int OPTION_ARGUMENT = 1;
constexpr int OPTION_FIRST_FLAG = 256;

typedef ARRAY(char *) Words;
typedef ARRAY(const Flag *) FlagList;

static bool flag_is_spelt(const Flag *flag, const char *word) {
    return word[1] == '-' ? strcmp(word + 2, flag->name) == 0 : word[1] == flag->letter && !word[2];
}

static const Flag *find_flag(const Flag *const *flags, const char *word) {
    for (; flags && *flags; flags++)
        if (flag_is_spelt(*flags, word))
            return *flags;
    return nullptr;
}

/* Until the command is known, a flag is taken for any command's. */
static bool takes_next_word(const Command *const *list, const char *word) {
    const Flag *flag = find_flag(global_flags, word);
    for (; !flag && *list; list++) {
        flag = find_flag((*list)->flags, word);
        for (const Command *const *sub = (*list)->subcommands; !flag && sub && *sub; sub++)
            flag = find_flag((*sub)->flags, word);
    }
    return flag && flag->value.kind != VALUE_NONE;
}

/* Takes out the first word that is no flag, or returns nullptr. */
static const char *take_name(Words *words, const Command *const *list) {
    for (size_t i = 1; i < words->count && strcmp(words->items[i], "--") != 0; i++) {
        const char *word = words->items[i];
        if (word[0] != '-' || !word[1]) {
            ARRAY_REMOVE(words, i, 1);
            return word;
        }
        i += takes_next_word(list, word);
    }
    return nullptr;
}

static bool choose_command(Invocation *invocation, const Command *const *list, const char *name,
                           Problem *problem) {
    const Command *found = command_choose(list, name, problem);
    if (!found)
        return false;
    invocation->parent = invocation->command;
    invocation->command = found;
    return true;
}

static bool find_command(Invocation *invocation, const Command *implied, Words *words,
                         Problem *problem) {
    const char *name = take_name(words, invocation->table);
    if (!name) {
        invocation->command = implied;
        invocation->command_implied = true;
        return true;
    }
    if (!choose_command(invocation, invocation->table, name, problem))
        return false;
    const Command *const *subcommands = invocation->command->subcommands;
    name = subcommands ? take_name(words, subcommands) : nullptr;
    return !name || choose_command(invocation, subcommands, name, problem);
}

static bool give_flag(Invocation *invocation, const Flag *flag, const char *text,
                      Problem *problem) {
    json_t *value = value_parse(&flag->value, text, problem);
    if (!value)
        return problem_set(problem, "--%s: %s", flag->name, problem->text);
    json_t *earlier = invocation_value(invocation, flag);
    if (json_is_array(earlier)) {
        json_array_extend(earlier, value);
        json_decref(value);
    } else {
        *ARRAY_PUSH(&invocation->flags) = (GivenFlag){flag, value};
    }
    return true;
}

static const Flag *flag_of_option(const FlagList *flags, int option) {
    for (size_t i = 0; option && i < flags->count; i++)
        if (option == OPTION_FIRST_FLAG + (int)i || option == flags->items[i]->letter)
            return flags->items[i];
    return nullptr;
}

static bool refuse_flag(const FlagList *flags, const char *word, Problem *problem) {
    char *name = alloc_string(word);
    name[strcspn(name, "=")] = '\0';
    Suggestion suggestion = {.typed = name + strspn(name, "-")};
    for (size_t i = 0; i < flags->count; i++)
        text_suggest(&suggestion, flags->items[i]->name);
    if (!suggestion.best)
        problem_set(problem, "unknown flag %s", name);
    else if (name[1] == '-' && strcmp(suggestion.best, suggestion.typed) == 0)
        problem_set(problem, "%s takes no value", name);
    else
        problem_set(problem, "unknown flag %s; did you mean --%s?", name, suggestion.best);
    free(name);
    return false;
}

static bool read_options(Invocation *invocation, const FlagList *flags, const char *letters,
                         const struct option *options, Words *words, Problem *problem) {
    int count = (int)words->count;
    *ARRAY_PUSH(words) = nullptr;
    opterr = 0;
    for (;;) {
        const char *word = words->items[optind];
        int option = getopt_long(count, words->items, letters, options, nullptr);
        const Flag *flag = flag_of_option(flags, option);
        if (option == -1)
            break;
        if (option == OPTION_ARGUMENT)
            invocation->arguments[invocation->argument_count++] = optarg;
        else if (option == ':')
            return problem_set(problem, "%s needs a value", word);
        else if (!flag)
            return refuse_flag(flags, word, problem);
        else if (!give_flag(invocation, flag, optarg, problem))
            return false;
    }
    while (optind < count)
        invocation->arguments[invocation->argument_count++] = words->items[optind++];
    return true;
}

static bool read_flags(Invocation *invocation, Words *words, Problem *problem) {
    FlagList flags = {};
    for (const Flag *const *flag = invocation->command->flags; flag && *flag; flag++)
        *ARRAY_PUSH(&flags) = *flag;
    for (const Flag *const *flag = global_flags; *flag; flag++)
        *ARRAY_PUSH(&flags) = *flag;

    /* "+" stops at the first argument; "-" hands each over in its place. */
    Buffer letters = {};
    buffer_append_text(&letters,
                       invocation->command->arguments.kind == VALUE_PROGRAM ? "+:" : "-:");
    struct option *options = alloc_zeroed(flags.count + 1, sizeof *options);
    for (size_t i = 0; i < flags.count; i++) {
        const Flag *flag = flags.items[i];
        bool has_value = flag->value.kind != VALUE_NONE;
        options[i] = (struct option){flag->name, has_value ? required_argument : no_argument,
                                     nullptr, OPTION_FIRST_FLAG + (int)i};
        if (flag->letter)
            buffer_append(&letters, (char[]){flag->letter, ':'}, has_value ? 2 : 1);
    }
    buffer_append(&letters, "", 1);

    bool read = read_options(invocation, &flags, letters.items, options, words, problem);
    free(options);
    ARRAY_FREE(&letters);
    ARRAY_FREE(&flags);
    return read;
}

static bool refuse_argument(const Invocation *invocation, Problem *problem) {
    const Command *command = invocation->command;
    const char *extra = invocation->arguments[command->max_arguments];
    problem_set(problem, "%s does not expect \"%s\"", command->name, extra);
    for (size_t i = 0; i < invocation->flags.count; i++) {
        const GivenFlag *given = &invocation->flags.items[i];
        const Value *value = &given->flag->value;
        if (value->kind != VALUE_TIME && value->kind != VALUE_DURATION)
            continue;
        Formatted joined = format_text("%s %s", json_string_value(given->value), extra);
        json_t *parsed = value_parse(value, joined.text, &(Problem){});
        if (parsed) {
            json_decref(parsed);
            return problem_set(problem, "%s; did you mean --%s '%s'?", problem->text,
                               given->flag->name, joined.text);
        }
    }
    return false;
}

static bool check_whole(const Invocation *invocation, Problem *problem) {
    const Command *command = invocation->command;
    if (invocation_has(invocation, &flag_help) || invocation_has(invocation, &flag_version))
        return true;
    if (command->subcommands) {
        problem_set(problem, "%s needs one of:", command->name);
        for (const Command *const *sub = command->subcommands; *sub; sub++)
            problem_set(problem, "%s %s", problem->text, (*sub)->name);
        return false;
    }
    if (invocation->argument_count < command->min_arguments)
        return problem_set(problem, "%s needs %s", command->name, command->arguments.name);
    if (invocation->argument_count > command->max_arguments)
        return refuse_argument(invocation, problem);
    if (invocation_has(invocation, &flag_json) && invocation_has(invocation, &flag_csv))
        return problem_set(problem, "give --json or --csv, not both");
    if (invocation_has(invocation, &flag_speed) && !invocation_has(invocation, &flag_replay))
        return problem_set(problem, "--speed needs --replay");
    if (invocation_has(invocation, &flag_socket) && invocation_has(invocation, &flag_replay))
        return problem_set(problem, "give --socket or --replay, not both");
    return true;
}

bool invocation_parse(Invocation *invocation, const Command *const *table, const Command *implied,
                      int argc, char **argv, Problem *problem) {
    *invocation = (Invocation){.table = table};
    invocation->arguments = alloc_zeroed((size_t)argc + 1, sizeof *invocation->arguments);
    Words words = {};
    for (int i = 0; i < argc; i++)
        *ARRAY_PUSH(&words) = argv[i];
    bool parsed = find_command(invocation, implied, &words, problem) &&
                  read_flags(invocation, &words, problem) && check_whole(invocation, problem);
    ARRAY_FREE(&words);
    return parsed;
}

void invocation_finish(Invocation *invocation) {
    for (size_t i = 0; i < invocation->flags.count; i++)
        json_decref(invocation->flags.items[i].value);
    ARRAY_FREE(&invocation->flags);
    free(invocation->arguments);
}

json_t *invocation_value(const Invocation *invocation, const Flag *flag) {
    for (size_t i = invocation->flags.count; i-- > 0;)
        if (invocation->flags.items[i].flag == flag)
            return invocation->flags.items[i].value;
    return nullptr;
}

bool invocation_has(const Invocation *invocation, const Flag *flag) {
    return invocation_value(invocation, flag) != nullptr;
}

const char *invocation_text(const Invocation *invocation, const Flag *flag) {
    return json_string_value(invocation_value(invocation, flag));
}

int invocation_count(const Invocation *invocation, const Flag *flag, int otherwise) {
    const json_t *value = invocation_value(invocation, flag);
    return value ? (int)json_integer_value(value) : otherwise;
}

uint64_t invocation_duration_ns(const Invocation *invocation, const Flag *flag,
                                uint64_t otherwise_ns) {
    const char *text = invocation_text(invocation, flag);
    uint64_t duration_ns;
    return text && duration_parse(text, &duration_ns) ? duration_ns : otherwise_ns;
}

const char *invocation_nth_text(const Invocation *invocation, const Flag *flag, int index) {
    for (size_t i = 0; i < invocation->flags.count; i++)
        if (invocation->flags.items[i].flag == flag && index-- == 0)
            return json_string_value(invocation->flags.items[i].value);
    return nullptr;
}
