/* The state of the simulated Mac, which KERNEL_LOCKED guards. */
#pragma once

#include "tests/simmac/mac/calls.h"
#include "tests/simmac/mac/cf.h"
#include "tests/simmac/mac/frame.h"

constexpr int CALLER_UID = 501;
constexpr int CALLER_GID = 20;
constexpr int PAGE_BYTES = 16384;

typedef struct {
    json_t *sections[SECTION_COUNT]; /* nullptr where there is none */
    uint64_t awake_ns;
    uint64_t asleep_ns;
    int64_t boot_time_ns; /* the wall clock less the other two */
    int macos;
} SimulatedMac;

extern SimulatedMac simulated_mac;

static inline json_t *machine_section(Section section) {
    return simulated_mac.sections[section];
}

static inline int64_t machine_number(const json_t *value) {
    return frame_number_at(value, simulated_mac.awake_ns);
}

static inline int64_t machine_field(const json_t *object, const char *key, int64_t absent) {
    const json_t *value = json_object_get(object, key);
    return value ? machine_number(value) : absent;
}

static inline int64_t machine_wall_ns() {
    return simulated_mac.boot_time_ns + (int64_t)(simulated_mac.awake_ns + simulated_mac.asleep_ns);
}

static inline uint64_t ticks_from_ns(uint64_t ns) {
    return ns * 3 / 125;
}

static inline uint64_t ns_from_ticks(uint64_t ticks) {
    return ticks * 125 / 3;
}

/* Aborts if the frame is bad. */
void machine_apply(const json_t *frame);

/* A new reference to a value of the file as a property list, or nullptr for null. */
CFTypeRef machine_property(json_t *value);

/* Each subsystem catches up with its sections, or forgets what it kept of an earlier machine. */
void registry_refresh();
void smc_refresh();
void ioreport_refresh();
void processes_refresh();
void coalitions_refresh();
void registry_reset();
void ioreport_reset();
void coalitions_reset();
void host_reset();
