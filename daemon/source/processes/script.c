/* An argument is taken only where the program's own grammar, or failing that a file's extension,
 * says what it is. In doubt there is no script. */
#include "daemon/source/processes/script.h"

#include <string.h>
#include <strings.h>

#include "common/text.h"

typedef struct {
    const char *next;
    size_t bytes_left;
} Words;

/* nullptr at the end. A last word that was cut short does not count. */
static const char *next_word(Words *words) {
    const char *word = words->next;
    const char *end = words->bytes_left ? memchr(word, '\0', words->bytes_left) : nullptr;
    if (!end)
        return nullptr;
    words->bytes_left -= (size_t)(end + 1 - word);
    words->next = end + 1;
    return word;
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* `patterns` are parted by spaces. Each may start or end with a *. */
static bool matches(const char *word, const char *patterns) {
    size_t word_bytes = strlen(word);
    while (*patterns) {
        size_t span = strcspn(patterns, " ");
        bool any_start = patterns[0] == '*';
        bool any_end = patterns[span - 1] == '*';
        size_t bytes = span - any_start - any_end;
        if ((any_start || any_end ? word_bytes >= bytes : word_bytes == bytes) &&
            strncasecmp(any_start ? word + word_bytes - bytes : word, patterns + any_start,
                        bytes) == 0)
            return true;
        patterns += span + (patterns[span] == ' ');
    }
    return false;
}

#define LAUNCHERS \
    "torchrun torch.distributed.run torch.distributed.launch accelerate accelerate-launch " \
    "accelerate.commands.launch deepspeed mlx.launch"

static const char *find_launched(Words *words) {
    for (const char *word; (word = next_word(words));) {
        if (matches(word, "-m --module"))
            return next_word(words);
        if (word[0] != '-' && matches(word, "*.py"))
            return word;
    }
    return nullptr;
}

/* Every launcher's processes would look alike, so what it launches is the better name. */
static const char *look_past_launcher(const char *script, Words *words) {
    const char *launched =
        script && matches(base_name(script), LAUNCHERS) ? find_launched(words) : nullptr;
    return launched && launched[0] != '-' ? launched : script;
}

static const char *find_python_script(Words *words) {
    for (const char *word; (word = next_word(words));) {
        if (word[0] != '-' || word[1] == '\0')
            return look_past_launcher(word, words);
        if (strcmp(word, "--") == 0)
            return look_past_launcher(next_word(words), words);
        if (word[1] == '-') {
            if (strcmp(word, "--check-hash-based-pycs") != 0)
                return nullptr;
            next_word(words);
            continue;
        }
        /* Letters can be joined, as in -um. The first that takes a value ends the word. */
        const char *letter = strpbrk(word, "cmWXQ");
        if (!letter)
            continue;
        const char *value = letter[1] ? letter + 1 : next_word(words);
        if (*letter == 'c')
            return nullptr;
        if (*letter == 'm')
            return look_past_launcher(value, words);
    }
    return nullptr;
}

#define SOURCE_FILES "*.js *.mjs *.cjs *.jsx *.ts *.mts *.cts *.tsx *.rb *.jl *.r *.lua *.jar"

/* These runtimes have too many options to know which take a value. So a word is the script if it
 * has the extension of one, or if no word before it could have been an option that wants it. */
static const char *find_source(Words *words, bool certain) {
    for (const char *word; (word = next_word(words));) {
        if (matches(word, "- -e* -p* -ne --eval* --print* eval"))
            return nullptr;
        if (matches(word, "-r --require --import --loader --experimental-loader --preload -cp "
                          "-classpath --class-path"))
            next_word(words);
        else if (word[0] == '-')
            certain = certain && strchr(word, '=');
        else if (certain || matches(word, SOURCE_FILES))
            return word;
    }
    return nullptr;
}

static const char *find_node_script(Words *words) {
    return find_source(words, true);
}

static const char *find_source_file(Words *words) {
    return find_source(words, false);
}

static const char *find_model(Words *words) {
    for (const char *word; (word = next_word(words));) {
        if (matches(word, "-m --model --model-path -hf --hf-repo"))
            return next_word(words);
        if (matches(word, "--model=* --model-path=*"))
            return strchr(word, '=') + 1;
    }
    return nullptr;
}

typedef struct {
    const char *names;
    const char *(*find)(Words *words);
} Runtime;

/* Shells are left out: a script named after a server would join that server's job. */
static const Runtime runtimes[] = {
    {"python* pypy*", find_python_script},
    {LAUNCHERS, find_launched},
    {"node nodejs", find_node_script},
    {"bun deno ruby julia Rscript lua luajit java", find_source_file},
    {"llama-* llama_* llamafile* *.llamafile ollama* whisper* koboldcpp* mlx* sd sd-cli sd-server",
     find_model},
};

static const Runtime *find_runtime(const char *program) {
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (matches(base_name(program), runtimes[i].names))
            return &runtimes[i];
    return nullptr;
}

bool script_is_possible(const char *program) {
    return find_runtime(program) != nullptr;
}

void script_find(const StringBlock *arguments, char script[SCRIPT_BYTES]) {
    script[0] = '\0';
    Words words = {arguments->items, arguments->count};
    const char *program = next_word(&words);
    const Runtime *runtime = program ? find_runtime(program) : nullptr;
    const char *path = runtime ? runtime->find(&words) : nullptr;
    if (!path || path[0] == '-' || strstr(path, "://"))
        return;
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && path[start - 1] != '/')
        start--;
    const char *name = path + start;
    bool only_dots = strspn(name, ".") >= end - start;
    if (!only_dots && !strpbrk(name, "=?\n"))
        text_copy(script, SCRIPT_BYTES, name, end - start);
}

const char *script_find_job(const StringBlock *environment) {
    static const char prefix[] = "GPUPROC_JOB=";
    Words words = {environment->items, environment->count};
    for (const char *word; (word = next_word(&words));)
        if (strncmp(word, prefix, sizeof prefix - 1) == 0)
            return word + sizeof prefix - 1;
    return nullptr;
}
