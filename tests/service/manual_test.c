#include <string.h>
#include <unistd.h>

#include "client/core/command.h"
#include "tests/service/stage.h"

#define MANUAL BUILD_ROOT "/client/manual"

TestSuite(manual, .timeout = 300);

/* As plain text, with no line broken. */
static const char *render(const char *page) {
    program_require("mandoc");
    Outcome lint = RUN("mandoc", "-Tlint", "-Wwarning", page);
    cr_expect(lint.status == 0, "%s%s", lint.out, lint.err);
    return stage_require_success(RUN(
        "/bin/sh", "-c", "mandoc -Tascii -Owidth=1000 \"$0\" | sed 's/.\b//g' | tr -s ' '", page));
}

static void expect_described(const char *page, const char *parent, const Command *const *list) {
    for (; list && *list; list++) {
        const Command *command = *list;
        EXPECT_CONTAINS(page, scratch_format("\n %s%s", parent, command->name));
        EXPECT_CONTAINS(page, command->summary);
        for (const Flag *const *flag = command->flags; flag && *flag; flag++) {
            EXPECT_CONTAINS(page, scratch_format("--%s", (*flag)->name));
            EXPECT_CONTAINS(page, (*flag)->help);
        }
        for (const Example *example = command->examples; example && example->line; example++)
            EXPECT_CONTAINS(page, example->line);
        expect_described(page, scratch_format("%s ", command->name), command->subcommands);
    }
}

Test(manual, gpuprocctl_has_every_command_flag_and_example) {
    const char *page = render(MANUAL "/gpuprocctl.1");
    expect_described(page, "", commands);
    EXPECT_CONTAINS(page, "gpu_power_w");
    EXPECT_CONTAINS(page, GPUPROC_VERSION);
}

Test(manual, gpuprocd_has_every_flag_of_its_help) {
    const char *page = render(MANUAL "/gpuprocd.1");
    const char *help = stage_require_success(RUN(GPUPROCD, "--help"));
    EXPECT_CONTAINS(help, "--interval");
    for (; (help = strstr(help, " --")); help++)
        EXPECT_CONTAINS(
            page,
            scratch_format("%.*s", (int)strspn(help + 1, "-abcdefghijklmnopqrstuvwxyz"), help + 1));
}

typedef struct {
    Buffer typed, wanted;
} Script;

static void add_line(Script *script, const char *typed, const char *wanted) {
    buffer_append_text(&script->typed, scratch_format("%s\n", typed));
    buffer_append_text(&script->wanted, scratch_format("%s\n", wanted));
}

/* A tab after a whole word that is known, and starts no other, adds a space. */
static void add_word(Script *script, const char *path, const char *word) {
    add_line(script, scratch_format("%s %s\tX", path, word), scratch_format("%s %s X", path, word));
}

static bool starts_another(const Flag *const *flags, const Flag *flag) {
    for (; *flags; flags++)
        if (*flags != flag && strncmp((*flags)->name, flag->name, strlen(flag->name)) == 0)
            return true;
    return false;
}

static void add_commands(Script *script, const char *above, const Command *const *list) {
    for (; list && *list; list++) {
        const Command *command = *list;
        const char *path = scratch_format("%s %s", above, command->name);
        add_word(script, above, command->name);
        /* After a flag with a value, some shells add = instead. */
        for (const Flag *const *flag = command->flags; flag && *flag; flag++)
            if ((*flag)->value.kind == VALUE_NONE && !starts_another(command->flags, *flag))
                add_word(script, path, scratch_format("--%s", (*flag)->name));
        add_commands(script, path, command->subcommands);
    }
}

static void expect_completions(const char *shell) {
    static const char *const lines[][2] = {
        {"gpuprocctl snaps\t", "gpuprocctl snapshot"},
        {"gpuprocctl --socket service snaps\t", "gpuprocctl --socket service snapshot"},
        {"gpuprocctl --socket=x service unin\t", "gpuprocctl --socket=x service uninstall"},
        {"gpuprocctl service install --at-b\t", "gpuprocctl service install --at-boot"},
        {"gpuprocctl service status --at-b\t", "gpuprocctl service status --at-b"},
        {"gpuprocctl service plist --scope a\t", "gpuprocctl service plist --scope all"},
        {"gpuprocctl snapshot --by=a\t", "gpuprocctl snapshot --by=app"},
        {"gpuprocctl snapshot --name tra\t", "gpuprocctl snapshot --name tra"},
        {"gpuprocctl snapshot --sort threa\t", "gpuprocctl snapshot --sort threads"},
        {"gpuprocctl summary --since 02:00 --by a\t", "gpuprocctl summary --since 02:00 --by app"},
        {"gpuprocctl get fan_rpm gpu_temp\t", "gpuprocctl get fan_rpm gpu_temp_c"},
        {"gpuprocctl history --metrics fan_rpm,gpu_temp\t",
         "gpuprocctl history --metrics fan_rpm,gpu_temp_c"},
        {"gpuprocctl help snaps\t", "gpuprocctl help snapshot"},
        {"gpuprocctl --replay tra\t", "gpuprocctl --replay training.jsonl"},
        {"gpuprocctl events --replay=tra\t", "gpuprocctl events --replay=training.jsonl"},
        {"gpuprocd --vers\t", "gpuprocd --version"},
        {"gpuprocd --scope g\t --replay tra\t", "gpuprocd --scope gpu --replay training.jsonl"},
    };
    program_require(shell);
    scratch_write("training.jsonl", "");
    REQUIRE(chdir(scratch_folder()) == 0, "cannot change folder");
    Script script = {};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        add_line(&script, lines[i][0], lines[i][1]);
    if (command_find(commands, "run"))
        add_line(&script, "gpuprocctl run -- gpuprocd --replay tra\t",
                 "gpuprocctl run -- gpuprocd --replay training.jsonl");
    add_commands(&script, "gpuprocctl", commands);
    buffer_append(&script.typed, "", 1);
    buffer_append(&script.wanted, "", 1);

    const char *got = stage_require_success(program_run((Launch){
        .argv = ARGS(PYTHON, "-IS", SOURCE_ROOT "/tests/service/type_lines.py", shell, MANUAL),
        .environment = ARGS("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HISTFILE"),
        .input = scratch_keep(script.typed.items),
    }));
    Outcome differences = RUN("diff", scratch_write("wanted", scratch_keep(script.wanted.items)),
                              scratch_write("got", got));
    cr_expect(differences.status == 0, "%s", differences.out);
}

Test(manual, bash_completes) {
    expect_completions("bash");
}

Test(manual, zsh_completes) {
    expect_completions("zsh");
}

Test(manual, fish_completes) {
    expect_completions("fish");
}
