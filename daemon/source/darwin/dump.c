#include "daemon/source/darwin/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "daemon/source/darwin/clients.h"
#include "daemon/source/darwin/coalitions.h"
#include "daemon/source/darwin/dump_channels.h"
#include "daemon/source/darwin/process_identity.h"
#include "daemon/source/darwin/smc.h"
#include "daemon/source/source.h"

/* With the other parts' limits, this keeps a dump under 6 MiB. A real one is far smaller. */
constexpr int MOST_PROCESSES = 256;
/* A user's number is private too, so a dump says only whether a process could be read. */
constexpr int OWN_UID = 501;
constexpr int OTHER_UID = 0;

typedef struct {
    Accelerator accelerator;
    Clients clients;
    DumpedChannels channels;
    json_t *statistics;
} Dump;

static json_t *code_json(uint32_t code) {
    char text[] = {(char)(code >> 24), (char)(code >> 16), (char)(code >> 8), (char)code};
    return json_stringn(text, strnlen(text, sizeof text));
}

/* Temperatures, fans and power, where they are numbers. Other keys hold serial numbers. */
static json_t *smc_json() {
    Smc smc = {};
    if (!smc_open(&smc))
        return nullptr;
    SmcKeys keys = {};
    smc_find_all(&smc, "F", &keys);
    smc_find_all(&smc, "P", &keys);
    smc_find_all(&smc, "T", &keys);
    json_t *object = json_object();
    for (size_t i = 0; i < keys.count; i++) {
        const SmcKey *key = &keys.items[i];
        SmcMessage answer;
        json_t *name = code_json(key->name);
        if (name && smc_read_bytes(&smc, key, &answer) == SMC_OK &&
            !isnan(smc_decode(key, answer.data)))
            json_object_set_new(
                object, json_string_value(name),
                json_pack("[oo]", code_json(key->type), dump_hex(answer.data, key->bytes)));
        json_decref(name);
    }
    ARRAY_FREE(&keys);
    smc_close(&smc);
    return object;
}

/* Takes `value`. */
static void set_numbered(json_t *object, uint64_t number, json_t *value) {
    char key[LABEL_BYTES];
    snprintf(key, sizeof key, "%" PRIu64, number);
    json_object_set_new(object, key, value);
}

static void add_coalition(json_t *coalitions, uint64_t id) {
    uint64_t slots[COALITION_SLOTS];
    if (!coalition_read_slots(id, slots))
        return;
    json_t *object = json_object();
    for (size_t slot = 0; slot < COALITION_SLOTS; slot++)
        if (slots[slot] > 0 && slots[slot] <= INT64_MAX)
            set_numbered(object, slot, json_integer((json_int_t)slots[slot]));
    set_numbered(coalitions, id, object);
}

/* Enough to tell which counters this Mac collects. */
static json_t *usage_json(int32_t pid) {
    struct rusage_info_v6 usage;
    if (proc_pid_rusage(pid, RUSAGE_INFO_V6, (rusage_info_t *)&usage) != 0)
        return nullptr;
#define MEMBER(name) #name, (json_int_t)(usage.name & INT64_MAX)
    return json_pack("{sI sI sI sI sI sI sI sI}", MEMBER(ri_user_time), MEMBER(ri_system_time),
                     MEMBER(ri_energy_nj), MEMBER(ri_cycles), MEMBER(ri_instructions),
                     MEMBER(ri_phys_footprint), MEMBER(ri_resident_size),
                     MEMBER(ri_proc_start_abstime));
#undef MEMBER
}

static void add_process(json_t *processes, json_t *coalitions, int32_t pid) {
    UniqueIdInfo unique;
    if (!process_info(pid, PIDINFO_UNIQUE_ID, &unique, sizeof unique))
        return;
    uint64_t coalition = process_coalition(pid);
    json_t *usage = usage_json(pid);
    set_numbered(processes, (uint64_t)pid,
                 json_pack("{ss si sI sI so*}", "name", DUMP_PROCESS_NAME, "uid",
                           usage ? OWN_UID : OTHER_UID, "uniqueid", (json_int_t)unique.id,
                           "coalition", (json_int_t)coalition, "rusage", usage));
    if (coalition)
        add_coalition(coalitions, coalition);
}

static json_t *frame_json(Dump *dump) {
    Reading *reading = alloc_zeroed(1, sizeof *reading);
    reading->clocks = source_clocks();
    uint64_t now_ns = reading->clocks.awake_ns;
    clients_read(&dump->clients, &dump->accelerator, reading);
    json_t *processes = json_object();
    json_t *coalitions = json_object();
    for (size_t i = 0; i < reading->clients.count; i++)
        if (json_object_size(processes) < MOST_PROCESSES)
            add_process(processes, coalitions, reading->clients.items[i].pid);
    json_t *channels = dump_channels(&dump->channels, now_ns);
    json_t *registry = dump_registry(&dump->accelerator, dump->statistics, reading);
    reading_finish(reading);
    free(reading);
    return json_pack("{sf so so so so}", "at_s", from_nano(now_ns), "registry", registry,
                     "ioreport", channels, "processes", processes, "coalitions", coalitions);
}

static void add_system(json_t *frame) {
    static const char *const names[] = {"kern.pervasive_energy", "hw.memsize", "hw.tbfrequency",
                                        "iogpu.wired_limit_mb"};
    json_t *values = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint64_t value = 0;
        bool read = system_integer(names[i], &value);
        json_object_set_new(values, names[i], read ? json_integer((json_int_t)value) : json_null());
    }
    json_object_set_new(frame, "sysctl", values);

    char version[LABEL_BYTES];
    if (system_text("kern.osproductversion", version, sizeof version))
        json_object_set_new(frame, "macos", json_integer(strtol(version, nullptr, 10)));
}

static json_t *about_json() {
    char chip[NAME_BYTES];
    char model[NAME_BYTES];
    char release[NAME_BYTES];
    system_text("machdep.cpu.brand_string", chip, sizeof chip);
    system_text("hw.model", model, sizeof model);
    system_text("kern.osrelease", release, sizeof release);
    return json_sprintf("Captured by gpuproc %s. Chip: %s. Model: %s. Darwin: %s. "
                        "The names and users of processes are made up.",
                        GPUPROC_VERSION, chip, model, release);
}

json_t *dump_machine() {
    Dump dump = {};
    uint64_t now_ns = source_clocks().awake_ns;
    accelerator_refresh(&dump.accelerator, now_ns);
    /* Once only: a read may shorten the window of the next tick's percentages. */
    dump.statistics = dump_statistics(&dump.accelerator);
    /* Subscribing is slow, and would come between the first frame's time and its counters. */
    dump_channels_init(&dump.channels, now_ns);
    json_t *keys = smc_json();

    json_t *first = frame_json(&dump);
    for (struct timespec left = {.tv_sec = 1}; nanosleep(&left, &left) != 0 && errno == EINTR;)
        continue;
    json_t *second = frame_json(&dump);
    if (keys)
        json_object_set_new(first, "smc", keys);
    add_system(first);

    json_decref(dump.statistics);
    dump_channels_finish(&dump.channels);
    clients_finish(&dump.clients);
    accelerator_finish(&dump.accelerator);
    return json_pack("{so s[oo]}", "about", about_json(), "frames", first, second);
}
