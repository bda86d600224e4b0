#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "common/buffer.h"
#include "tests/client/fixture.h"

TestSuite(readme, .timeout = 300);

/* What gpuprocctl shows of the demo on a terminal of 80 columns. */
static const char *shown_for(const char *words) {
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    const char *device = ptsname(screen);
    cr_assert_not_null(device);
    int terminal = open(device, O_RDWR | O_NOCTTY);
    struct termios modes;
    cr_assert_eq(tcgetattr(terminal, &modes), 0);
    cfmakeraw(&modes);
    cr_assert_eq(tcsetattr(terminal, TCSANOW, &modes), 0);

    Program *program = program_start((Launch){
        .argv = ARGS("sh", "-c", scratch_format("\"$0\" --replay \"$1\" %s >%s", words, device),
                     GPUPROCCTL, SOURCE_ROOT "/demo/training.jsonl"),
        .environment = ARGS("TZ=UTC", "COLUMNS=80", "NO_COLOR=1", program_utf8_locale())});
    Buffer shown = {};
    for (bool ended = false, quiet = false; !ended || !quiet;) {
        ended = program_has_ended(program);
        quiet = poll(&(struct pollfd){.fd = screen, .events = POLLIN}, 1, 10) == 0;
        char bytes[1024];
        ssize_t count = quiet ? 0 : read(screen, bytes, sizeof bytes);
        cr_assert_geq(count, 0);
        buffer_append(&shown, bytes, (size_t)count);
    }
    close(terminal);
    close(screen);
    Outcome outcome = program_wait(program);
    EXPECT_STATUS(outcome, 0);
    buffer_append(&shown, "", 1);
    return scratch_keep(shown.items);
}

Test(readme, its_answers_are_those_of_the_demo) {
    static const char prompt[] = "```console\n$ gpuprocctl ";
    const char *at = scratch_read(SOURCE_ROOT "/README.md");
    int examples = 0;
    for (; (at = strstr(at, prompt)); examples++) {
        const char *words = at + strlen(prompt);
        const char *answer = strchr(words, '\n') + 1;
        at = strstr(answer, "```");
        cr_assert_not_null(at);
        cr_expect_str_eq(shown_for(scratch_format("%.*s", (int)(answer - 1 - words), words)),
                         scratch_format("%.*s", (int)(at - answer), answer));
    }
    cr_expect_geq(examples, 5);
}
