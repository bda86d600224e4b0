/* The user's browser, sent on to the page by a file that only the user can read. */
#include "client/web/viewer.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/file.h"
#include "client/core/waiting.h"
#include "client/web/site.h"

#define SUFFIX ".html"

constexpr int POLL_MS = 100;

static bool write_redirect(Path *path, const char *link, Failure *failure) {
    const char *folder = getenv("TMPDIR");
    *path = path_format("%s/gpuproc-XXXXXX" SUFFIX, folder && *folder == '/' ? folder : "/tmp");
    int fd = mkstemps(path->text, strlen(SUFFIX));
    if (fd < 0)
        return failure_set(failure, EXIT_FAILED, "cannot make %s: %s", path->text, strerror(errno));
    dprintf(fd, "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n", link);
    close(fd);
    return true;
}

/* Returns an errno. In a group of its own, so that Ctrl-C here leaves the browser alone. */
static int start_opener(pid_t *pid, char *path) {
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    char opener[] = "xdg-open";
    int error =
        posix_spawnp(pid, opener, nullptr, &attributes, (char *[]){opener, path, nullptr}, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* xdg-open may return at once, or last as long as the browser. */
static bool opener_fails(pid_t pid) {
    for (int status; !site_has_signal(); waiting_pause(POLL_MS))
        if (waitpid(pid, &status, WNOHANG) == pid)
            return status != 0;
    return false;
}

bool viewer_show(const char *link, Failure *failure) {
    Path redirect;
    if (!write_redirect(&redirect, link, failure))
        return false;
    pid_t pid;
    int error = start_opener(&pid, redirect.text);
    if (!error) {
        if (isatty(STDOUT_FILENO))
            puts(link);
        say("opening the browser; Ctrl-C ends it");
    }
    bool opened = !error && !opener_fails(pid);
    if (opened)
        site_wait_for_signal();
    unlink(redirect.text);
    return opened || failure_set(failure, EXIT_FAILED,
                                 "xdg-open could not open a browser%s%s. `gpuprocctl serve` prints "
                                 "a link to open by hand",
                                 error ? ": " : "", error ? strerror(error) : "");
}
