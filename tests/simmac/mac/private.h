/* The calls that Apple's SDK does not declare. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

int coalition_info_resource_usage(uint64_t id, void *buffer, size_t size);
int proc_listcoalitions(int flavor, int type, void *buffer, int size);
pid_t responsibility_get_pid_responsible_for_pid(pid_t pid);

typedef struct {
    const char *name;
    void *address;
} Symbol;

/* All of libIOReport, which only dlsym reaches. Ends with a nullptr name. */
extern const Symbol ioreport_symbols[];
