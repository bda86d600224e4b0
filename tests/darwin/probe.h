/* The Darwin source on the simulated Mac, in the test's own process. */
#pragma once

#include "common/units.h"
#include "daemon/source/source.h"
#include "tests/simmac/simmac.h"
#include "tests/support/support.h"

/* Ids in notebook.json. */
#define ACCELERATOR "4294968000"
#define PMGR "4294967900"
#define WINDOW_SERVER_CLIENT "4294970001"
#define PYTHON_CLIENT "4294970002"

/* Changes some of the machine. The argument is what a frame's `merge` holds, with ' for ". */
#define MERGE(...) simmac_apply_text("{'merge':{%s}}", scratch_format(__VA_ARGS__))
#define EXPECT_REASON(reading, path, part) EXPECT_CONTAINS(text_at(reading, "errors." path), part)

typedef struct {
    Source *source;
    SourceRequest request;
    Reading current, fresh;
} Probe;

json_t *notebook_machine();
/* Loads the machine, or notebook.json for nullptr. Nothing has been read yet. */
Probe *probe_start(const json_t *machine);
/* Asserts that the source has left nothing behind. */
void probe_stop(Probe *probe);

/* Brings `current` up to date with the wanted parts, without moving the clock. */
void probe_read_parts(Probe *probe, unsigned wants);
/* Reads everything now. The result is laid out as a recording's first reading, with `machine`. */
json_t *probe_read(Probe *probe);
/* The same, a second later. */
json_t *probe_tick(Probe *probe);

/* Properties as a machine file has them, with ' for ". */
#define CLOCK_TABLE(...) \
    clock_table_property((const uint32_t[]){__VA_ARGS__}, \
                         sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
const char *clock_table_property(const uint32_t *frequencies, size_t count);
const char *smc_float(float value);
/* An item of `ioreport`. `fields` are such as "'value':5". */
const char *energy_channel(const char *name, const char *unit, const char *fields);
