#include <string.h>
#include <unistd.h>

#include "client/service/plist.h"
#include "tests/service/stage.h"

TestSuite(plist, .timeout = 300);

Test(plist, answers_launchds_traps) {
    Stage *stage = stage_create();
    json_t *plist = parse_plist(SERVICE_OK(stage, "plist"));
    EXPECT_TEXT(plist, "Label", DAEMON_LABEL);
    EXPECT_JSON(plist, "KeepAlive", "true");
    EXPECT_TEXT(plist, "ProcessType", "Interactive");
    EXPECT_NUMBER(plist, "Umask", 077);
    EXPECT_JSON(plist, "LimitLoadToSessionType", "['Aqua','Background']");
    EXPECT_TEXT(plist, "StandardErrorPath", stage->log_path);
    EXPECT_TEXT(plist, "ProgramArguments[2]", stage->socket_path);
    EXPECT_ABSENT(plist, "UserName");
    cr_expect_str_empty(stage_leftovers(stage));
    cr_expect_str_empty(scratch_read(stage_state("calls")));
}

Test(plist, the_shipped_program_prints_one_on_any_system) {
    const char *path = "/tmp/a&b <c> {label}]]>&amp;'\"é.sock";
    json_t *plist = parse_plist(stage_require_success(
        RUN(GPUPROCCTL, "--socket", path, "service", "plist", "--scope", " ALL", "--interval=2s")));
    EXPECT_CONTAINS(text_at(plist, "ProgramArguments[0]"), "/daemon/gpuprocd");
    EXPECT_TEXT(plist, "ProgramArguments[2]", path);
    EXPECT_TEXT(plist, "ProgramArguments[4]", "2s");
    EXPECT_TEXT(plist, "ProgramArguments[6]", "all");
    EXPECT_COUNT(plist, "ProgramArguments", 7);
}

Test(plist, paths_are_made_absolute) {
    Stage *stage = stage_create();
    char here[PATH_MAX];
    REQUIRE(chdir(scratch_folder()) == 0 && getcwd(here, sizeof here), "cannot change folder");
    EXPECT_TEXT(parse_plist(SERVICE_OK(stage, "plist", "--socket=d.sock")), "ProgramArguments[2]",
                scratch_format("%s/d.sock", here));
    EXPECT_TEXT(parse_plist(SERVICE_OK(stage, "plist", "--socket=~/d.sock")), "ProgramArguments[2]",
                scratch_format("%s/d.sock", stage->home));
    EXPECT_REFUSAL(SERVICE(stage, "plist", "--socket", scratch_format("%0100d", 0)), 2, "too long");
    stage->environment = ARGS("GPUPROC_SOCKET=/named/d.sock");
    EXPECT_TEXT(parse_plist(SERVICE_OK(stage, "plist")), "ProgramArguments[2]", "/named/d.sock");
}

Test(plist, refuses_what_it_cannot_say) {
    Stage *stage = stage_create();
    for (Args path = ARGS("/a\rb", "/a\x01", "/a\xff", "/a\xef\xbf\xbf"); *path; path++)
        EXPECT_REFUSAL(SERVICE(stage, "plist", "--socket", *path), 2, "a plist cannot hold");
    EXPECT_REFUSAL(SERVICE(stage, "plist", "--listen", "x"), 2, "--listen needs --serve");
    EXPECT_REFUSAL(SERVICE(stage, "plist", "--interval", "5h"), 2, "--interval");
    EXPECT_REFUSAL(SERVICE(stage, "install", "--replay", "x"), 2, "--replay");
}

Test(plist, any_text_comes_back_as_it_went_in) {
    static const char *const pieces[] = {
        "&",         "<",        ">", "&lt;", "&amp;", "{log}", "{",
        "</string>", "--socket", " ", "é",    "%s",    "]]>",
    };
    Dice dice = {6};
    for (int round = 0; round < 500; round++) {
        const char *path = "/";
        for (uint64_t count = dice_below(&dice, 9); count > 0; count--)
            path = scratch_format("%s%s", path, pieces[dice_below(&dice, COUNT_OF(pieces))]);
        PlistFields fields = {
            .label = path, .arguments = ARGS(path, "--socket", path), .log = path};
        char *text = scratch_keep(plist_render(&fields, &(Failure){}));
        Path found;
        REQUIRE(plist_find_argument(text, "--socket", &found) && strcmp(found.text, path) == 0,
                "%s", text);
        if (round % 100 == 0)
            EXPECT_TEXT(parse_plist(text), "Label", path);
    }
}
