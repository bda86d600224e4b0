#include "daemon/source/darwin/app_names.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"
#include "daemon/source/darwin/process_identity.h"

static AppName *find_app(AppNames *names, uint64_t id) {
    size_t index = ARRAY_LOWER_BOUND(&names->apps, id);
    return index < names->apps.count && names->apps.items[index].id == id
               ? &names->apps.items[index]
               : nullptr;
}

void app_names_want(AppNames *names, uint64_t id, bool has_members, uint64_t now_ns) {
    AppName *app = find_app(names, id);
    if (!app) {
        size_t index = ARRAY_LOWER_BOUND(&names->apps, id);
        app = ARRAY_INSERT(&names->apps, index);
        app->id = id;
    }
    app->wanted = true;
    app->sought = !app->name[0] && has_members && retry_due(&app->retry, now_ns);
    app->leader_id = UNREAD;
}

/* Whether the call that just failed would fail again. If not, a later walk may know better. */
static bool failure_is_final() {
    return errno != ENOMEM && errno != EAGAIN && errno != EINTR;
}

/* Ids rise with age, and pids wrap. False if a leader may have been missed. */
static bool find_leaders(AppNames *names) {
    if (!process_list_pids(&names->pids))
        return false;
    for (size_t i = 0; i < names->pids.count; i++) {
        int32_t pid = names->pids.items[i];
        CoalitionsInfo coalitions;
        UniqueIdInfo unique;
        bool read = process_info(pid, PIDINFO_COALITIONS, &coalitions, sizeof coalitions);
        AppName *app = read ? find_app(names, coalitions.resource_id) : nullptr;
        if (read && (!app || !app->sought))
            continue;
        if (!read || !process_info(pid, PIDINFO_UNIQUE_ID, &unique, sizeof unique)) {
            if (!failure_is_final())
                return false;
        } else if (unique.id < app->leader_id) {
            app->leader_id = unique.id;
            app->leader_pid = pid;
        }
    }
    return true;
}

/* The outermost bundle, since an app keeps its helpers' bundles inside its own. */
static bool copy_bundle_name(const char *path, char name[NAME_BYTES]) {
    const char *end = strstr(path, ".app/");
    const char *start = end;
    while (start && start > path && start[-1] != '/')
        start--;
    if (start != end)
        text_copy(name, NAME_BYTES, start, (size_t)(end - start));
    return start != end;
}

static void name_after_leader(AppName *app) {
    char path[PROC_PIDPATHINFO_MAXSIZE];
    char name[NAME_BYTES];
    int32_t pid = app->leader_pid;
    bool has_path = proc_pidpath(pid, path, sizeof path) > 0;
    if (!has_path && !failure_is_final())
        return;
    ProcessIdentity identity;
    if (process_coalition(pid) != app->id || !process_identity_read(pid, true, &identity) ||
        identity.unique.id != app->leader_id)
        return;
    if (!has_path || !copy_bundle_name(path, name))
        process_identity_name(pid, &identity, name);
    /* launchd starts each job as xpcproxy, which then becomes the job. */
    if (strcmp(name, "xpcproxy") != 0)
        memcpy(app->name, name, sizeof name);
}

static void seek_names(AppNames *names, uint64_t now_ns) {
    bool found = find_leaders(names);
    for (size_t i = 0; i < names->apps.count; i++) {
        AppName *app = &names->apps.items[i];
        if (!app->sought)
            continue;
        if (found && app->leader_id != UNREAD)
            name_after_leader(app);
        retry_note(&app->retry, app->name[0] != '\0', now_ns);
    }
}

void app_names_fill(AppNames *names, AppReadings *apps, uint64_t now_ns) {
    bool any_sought = false;
    size_t kept = 0;
    for (size_t i = 0; i < names->apps.count; i++) {
        AppName *app = &names->apps.items[i];
        if (!app->wanted)
            continue;
        app->wanted = false;
        any_sought |= app->sought;
        names->apps.items[kept++] = *app;
    }
    names->apps.count = kept;
    if (any_sought)
        seek_names(names, now_ns);

    for (size_t i = 0; i < apps->count; i++) {
        const AppName *app = find_app(names, apps->items[i].id);
        if (app)
            memcpy(apps->items[i].name, app->name, NAME_BYTES);
    }
}

void app_names_finish(AppNames *names) {
    ARRAY_FREE(&names->apps);
    ARRAY_FREE(&names->pids);
}
