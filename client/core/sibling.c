#include "client/core/sibling.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/core/host.h"

/* Any user may make a folder in /tmp, which is one step up from a program unpacked there. */
static bool is_trusted_program(const char *path, uid_t own_owner) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0 &&
           (file.st_uid == own_owner || file.st_uid == geteuid() || file.st_uid == 0);
}

bool sibling_find(const char *name, char path[PATH_MAX], Problem *problem) {
    static const char *const folders[] = {".", "../daemon", "../../daemon", "top", "web", ".."};
    char own_folder[PATH_MAX];
    struct stat own;
    if (!host_own_path(own_folder) || stat(own_folder, &own) != 0)
        return problem_set(problem, "cannot tell where this program is: %s", strerror(errno));
    *strrchr(own_folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char candidate[2 * PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s/%s", own_folder, folders[i], name);
        if (realpath(candidate, path) && is_trusted_program(path, own.st_uid))
            return true;
    }
    return problem_set(problem, "cannot find %s in %s", name, own_folder);
}
