/* The dynamic loader, which knows libIOReport and libSystem's private calls. */
#include <dlfcn.h>
#include <string.h>

#include "tests/simmac/mac/machine.h"
#include "tests/simmac/mac/private.h"

static const Symbol system_symbols[] = {
    {"coalition_info_resource_usage", (void *)coalition_info_resource_usage},
    {"proc_listcoalitions", (void *)proc_listcoalitions},
    {"responsibility_get_pid_responsible_for_pid",
     (void *)responsibility_get_pid_responsible_for_pid},
    {nullptr, nullptr},
};

typedef struct {
    const char *path;
    const Symbol *symbols;
    size_t opens;
} Library;

static Library libraries[] = {
    {"/usr/lib/libSystem.B.dylib", system_symbols, 1},
    {"/usr/lib/libIOReport.dylib", ioreport_symbols, 0},
};

static thread_local const char *last_error;

static void *failure(const char *error) {
    last_error = error;
    return nullptr;
}

void *dlopen(const char *path, int mode) {
    KERNEL_LOCKED;
    bool fails = call_fails(CALL_dlopen, path);
    for (size_t i = 0; i < COUNT_OF(libraries) && !fails; i++) {
        if (!path || strcmp(libraries[i].path, path) == 0) {
            libraries[i].opens++;
            return &libraries[i];
        }
    }
    return failure("no such file, and not in the dyld cache");
}

static Library *library_checked(const void *handle, const char *caller) {
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (handle == &libraries[i] && libraries[i].opens)
            return &libraries[i];
    misuse("%s was given a library that is not open", caller);
}

void *dlsym(void *handle, const char *name) {
    KERNEL_LOCKED;
    bool fails = call_fails(CALL_dlsym, name);
    const Library *only = handle == RTLD_DEFAULT ? nullptr : library_checked(handle, __func__);
    for (size_t i = 0; i < COUNT_OF(libraries) && !fails; i++) {
        if (!libraries[i].opens || (only && only != &libraries[i]))
            continue;
        for (const Symbol *symbol = libraries[i].symbols; symbol->name; symbol++)
            if (strcmp(symbol->name, name) == 0)
                return symbol->address;
    }
    return failure("symbol not found");
}

int dlclose(void *handle) {
    KERNEL_LOCKED;
    library_checked(handle, __func__)->opens--;
    return 0;
}

char *dlerror() {
    const char *error = last_error;
    last_error = nullptr;
    return (char *)error;
}
