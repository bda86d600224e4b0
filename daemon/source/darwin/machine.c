#include "daemon/source/darwin/machine.h"

#include <string.h>

#include "daemon/source/darwin/clock_tables.h"
#include "daemon/source/darwin/system.h"

/* Fills in what is still unknown. Returns whether nothing is. */
static bool discover(Machine *machine, io_service_t accelerator) {
    char name[NAME_BYTES];
    CFTypeRef model = io_copy_property(accelerator, CFSTR("model"));
    if (cf_text(model, name, sizeof name) ||
        (!machine->model[0] && system_text("machdep.cpu.brand_string", name, sizeof name)))
        memcpy(machine->model, name, sizeof name);
    bool named_by_driver = model != nullptr;
    cf_release(model);

    uint64_t count = 0;
    CFTypeRef cores = io_copy_property(accelerator, CFSTR("gpu-core-count"));
    if (cf_unsigned(cores, &count) && count <= INT16_MAX)
        machine->gpu_cores = (int)count;
    cf_release(cores);

    if (!machine->memory_bytes)
        system_integer("hw.memsize", &machine->memory_bytes);
    if (!machine->gpu_clocks.count)
        clock_table_of_gpu(&machine->gpu_clocks);
    return named_by_driver && machine->gpu_cores && machine->memory_bytes &&
           machine->gpu_clocks.count;
}

/* Users raise this limit while the daemon runs. Returns whether it changed. */
static bool read_memory_limit(Machine *machine) {
    uint64_t limit_mb = 0;
    if (!system_integer("iogpu.wired_limit_mb", &limit_mb))
        return false;
    uint64_t previous_bytes = machine->gpu_memory_limit_bytes;
    machine->gpu_memory_limit_bytes = limit_mb <= INT32_MAX ? limit_mb << 20 : 0;
    return machine->gpu_memory_limit_bytes != previous_bytes;
}

static bool knows_more(const Machine *after, const Machine *before) {
    return strcmp(after->model, before->model) != 0 || after->gpu_cores != before->gpu_cores ||
           after->memory_bytes != before->memory_bytes ||
           after->gpu_clocks.count != before->gpu_clocks.count;
}

void machine_read(MachineFacts *facts, const Accelerator *accelerator, Reading *reading) {
    uint64_t now_ns = reading->clocks.awake_ns;
    bool changed = read_memory_limit(&facts->known);
    if (facts->generation != accelerator->generation)
        *facts = (MachineFacts){.known = facts->known, .generation = accelerator->generation};
    if (!facts->complete && retry_due(&facts->retry, now_ns)) {
        Machine before = facts->known;
        facts->complete = discover(&facts->known, accelerator->service);
        retry_note(&facts->retry, facts->complete, now_ns);
        changed |= knows_more(&facts->known, &before);
    }
    if (changed) {
        reading->machine = facts->known;
        reading->machine_read = true;
    }
}
