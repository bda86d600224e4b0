/* Loads machines, applies their frames and moves their clocks. */
#include "tests/simmac/mac/machine.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/units.h"
#include "tests/simmac/mac/ports.h"
#include "tests/simmac/quoted_json.h"
#include "tests/simmac/simmac.h"

constexpr uint64_t FIRST_AWAKE_NS = 100 * NS_PER_S;
/* The machine has slept before, so that one clock cannot pass for another. */
constexpr uint64_t FIRST_ASLEEP_NS = 3600 * NS_PER_S;
#define FRESH_MAC \
    {.awake_ns = FIRST_AWAKE_NS, \
     .asleep_ns = FIRST_ASLEEP_NS, \
     .macos = 15, \
     .boot_time_ns = SIMMAC_START_TIME_S * NS_PER_S - FIRST_AWAKE_NS - FIRST_ASLEEP_NS}

SimulatedMac simulated_mac = FRESH_MAC;

static struct {
    json_t *frames;
    size_t next;
} script;

CFTypeRef machine_property(json_t *value) {
    if (json_is_integer(value) || frame_is_ramp(value))
        return cf_integer(machine_number(value));
    if (json_is_real(value))
        return cf_real(json_real_value(value));
    if (json_is_string(value))
        return cf_string(json_string_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? kCFBooleanTrue : kCFBooleanFalse;
    Buffer bytes = {};
    if (frame_hex(json_object_get(value, "$hex"), &bytes)) {
        CFTypeRef data = cf_bytes(CF_DATA, bytes.items, bytes.count);
        ARRAY_FREE(&bytes);
        return data;
    }
    if (!json_is_array(value) && !json_is_object(value))
        return nullptr;

    CfObject *collection = cf_create(json_is_array(value) ? CF_ARRAY : CF_DICTIONARY);
    const char *key;
    size_t index;
    json_t *item;
    json_array_foreach(value, index, item) {
        if (!json_is_null(item))
            *ARRAY_PUSH(&collection->items) = machine_property(item);
    }
    json_object_foreach(value, key, item) {
        if (json_is_null(item))
            continue;
        *ARRAY_PUSH(&collection->items) = cf_string(key);
        *ARRAY_PUSH(&collection->items) = machine_property(item);
    }
    return collection;
}

/* Takes over the references. */
static void replace_sections(json_t *next[SECTION_COUNT]) {
    json_t *before[SECTION_COUNT] = {};
    for (Section section = 0; section < SECTION_COUNT; section++) {
        if (!next[section])
            continue;
        before[section] = simulated_mac.sections[section];
        simulated_mac.sections[section] = json_is_null(next[section]) ? nullptr : next[section];
    }
    if (next[SECTION_SMC])
        smc_refresh();
    if (next[SECTION_REGISTRY] || next[SECTION_SMC])
        registry_refresh();
    if (next[SECTION_IOREPORT])
        ioreport_refresh();
    if (next[SECTION_PROCESSES])
        processes_refresh();
    for (Section section = 0; section < SECTION_COUNT; section++)
        json_decref(before[section]);
}

static void set_wall_clock(double time_s) {
    double whole_s = floor(time_s);
    int64_t wall_ns = (int64_t)whole_s * (int64_t)NS_PER_S + llround((time_s - whole_s) * 1e9);
    simulated_mac.boot_time_ns += wall_ns - machine_wall_ns();
}

static bool check_scalars(const json_t *frame, Problem *problem) {
    static const char *const keys[] = {"at_s", "advance_s", "sleep_s", "time", "macos"};
    if (!json_is_object(frame))
        return problem_set(problem, "a frame must be an object");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(frame, keys[i]);
        double number = json_number_value(value);
        if (value && (!json_is_number(value) || number < 0 || number > 4e9))
            return problem_set(problem, "%s is not a number from 0 to 4e9", keys[i]);
    }
    const json_t *at = json_object_get(frame, "at_s");
    if (at && frame_seconds_ns(at) < simulated_mac.awake_ns)
        return problem_set(problem, "at_s runs back from %.9g", from_nano(simulated_mac.awake_ns));
    return true;
}

static bool apply(const json_t *frame, Problem *problem) {
    json_t *next[SECTION_COUNT];
    if (!check_scalars(frame, problem) ||
        !frame_sections(frame, simulated_mac.sections, next, problem))
        return false;
    const json_t *at = json_object_get(frame, "at_s");
    const json_t *wall = json_object_get(frame, "time");
    if (at)
        simulated_mac.awake_ns = frame_seconds_ns(at);
    simulated_mac.awake_ns += frame_seconds_ns(json_object_get(frame, "advance_s"));
    simulated_mac.asleep_ns += frame_seconds_ns(json_object_get(frame, "sleep_s"));
    if (wall)
        set_wall_clock(json_number_value(wall));
    simulated_mac.macos = (int)machine_field(frame, "macos", simulated_mac.macos);
    replace_sections(next);
    if (at || next[SECTION_COALITIONS])
        coalitions_refresh();
    return true;
}

void machine_apply(const json_t *frame) {
    Problem problem;
    if (!apply(frame, &problem))
        misuse("%s", problem.text);
}

static void reset(const json_t *first_frame) {
    json_t *nothing[SECTION_COUNT];
    for (Section section = 0; section < SECTION_COUNT; section++)
        nothing[section] = json_null();
    replace_sections(nothing);
    simulated_mac = (SimulatedMac)FRESH_MAC;
    if (json_object_get(first_frame, "at_s"))
        simulated_mac.awake_ns = frame_seconds_ns(json_object_get(first_frame, "at_s"));
    set_wall_clock(SIMMAC_START_TIME_S);
    calls_reset();
    registry_reset();
    ioreport_reset();
    coalitions_reset();
    host_reset();
}

bool simmac_load(const json_t *machine, Problem *problem) {
    KERNEL_LOCKED;
    const json_t *frames = json_object_get(machine, "frames");
    const json_t *first = json_array_get(frames, 0);
    if (!first)
        return problem_set(problem, "a machine needs a list of frames");
    /* A rehearsal, so that a bad frame is found now and no step can fail. */
    reset(first);
    for (size_t i = 0; i < json_array_size(frames); i++)
        if (!apply(json_array_get(frames, i), problem))
            return problem_set(problem, "frame %zu: %s", i + 1, problem->text);
    reset(first);
    json_decref(script.frames);
    script.frames = json_deep_copy(frames);
    script.next = 1;
    return apply(first, problem);
}

bool simmac_load_file(const char *path, Problem *problem) {
    json_error_t error;
    json_t *machine = json_load_file(path, JSON_ALLOW_NUL, &error);
    if (!machine && error.line < 0)
        return problem_set(problem, "%s", error.text);
    if (!machine)
        return problem_set(problem, "%s:%d: %s", path, error.line, error.text);
    bool loaded = simmac_load(machine, problem);
    json_decref(machine);
    return loaded || problem_set(problem, "%s: %s", path, problem->text);
}

bool simmac_step() {
    KERNEL_LOCKED;
    if (script.next >= json_array_size(script.frames))
        return false;
    machine_apply(json_array_get(script.frames, script.next++));
    return true;
}

bool simmac_apply(const json_t *frame, Problem *problem) {
    KERNEL_LOCKED;
    return apply(frame, problem);
}

void simmac_apply_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *frame = quoted_json(format, arguments);
    va_end(arguments);
    KERNEL_LOCKED;
    machine_apply(frame);
    json_decref(frame);
}

void simmac_advance(uint64_t awake_ns) {
    KERNEL_LOCKED;
    simulated_mac.awake_ns += awake_ns;
}

void simmac_sleep(uint64_t asleep_ns) {
    KERNEL_LOCKED;
    simulated_mac.asleep_ns += asleep_ns;
}

void simmac_set_wall_clock(double time_s) {
    KERNEL_LOCKED;
    set_wall_clock(time_s);
}

uint64_t simmac_awake_ns() {
    KERNEL_LOCKED;
    return simulated_mac.awake_ns;
}

void simmac_set_macos(int major_version) {
    KERNEL_LOCKED;
    simulated_mac.macos = major_version;
}

size_t simmac_leaks() {
    KERNEL_LOCKED;
    return cf_live_objects() + ports_held();
}
