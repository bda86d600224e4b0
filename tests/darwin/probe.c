#include "tests/darwin/probe.h"

#include <string.h>

#include "daemon/recording/recording.h"

json_t *notebook_machine() {
    return parse_json(scratch_read(SOURCE_ROOT "/tests/darwin/notebook.json"));
}

Probe *probe_start(const json_t *machine) {
    Problem problem;
    REQUIRE(simmac_load(machine ? machine : notebook_machine(), &problem), "%s", problem.text);
    Probe *probe = alloc_zeroed(1, sizeof *probe);
    probe->source = source_create();
    return probe;
}

void probe_stop(Probe *probe) {
    source_destroy(probe->source);
    reading_finish(&probe->current);
    reading_finish(&probe->fresh);
    ARRAY_FREE(&probe->request.inspect_pids);
    free(probe);
    REQUIRE(simmac_leaks() == 0, "%zu objects or ports have leaked", simmac_leaks());
}

void probe_read_parts(Probe *probe, unsigned wants) {
    const unsigned threads[] = {WANT_FAST, WANT_SLOW};
    probe->current.clocks = source_clocks();
    probe->current.tick = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        probe->request.wants = wants & threads[i];
        if (!probe->request.wants)
            continue;
        probe->fresh.clocks = probe->current.clocks;
        source_read(probe->source, &probe->request, &probe->fresh);
        reading_take(&probe->current, &probe->fresh);
    }
}

json_t *probe_read(Probe *probe) {
    probe_read_parts(probe, WANT_FAST | WANT_SLOW);
    RecordingWriter writer = {};
    Buffer line = {};
    recording_write(&writer, &probe->current, &line);
    json_t *reading = scratch_keep_json(json_loadb(line.items, line.count, 0, nullptr));
    json_object_set_new(reading, "machine", recording_machine_json(&probe->current.machine));
    ARRAY_FREE(&line);
    recording_writer_finish(&writer);
    return reading;
}

json_t *probe_tick(Probe *probe) {
    simmac_advance(NS_PER_S);
    return probe_read(probe);
}

static const char *little_endian_hex(uint32_t word) {
    return scratch_format("%02x%02x%02x%02x", word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff,
                          word >> 24);
}

const char *clock_table_property(const uint32_t *frequencies, size_t count) {
    const char *hex = "";
    for (size_t i = 0; i < count; i++)
        hex = scratch_format("%s%s20030000", hex, little_endian_hex(frequencies[i]));
    return scratch_format("{'$hex':'%s'}", hex);
}

const char *smc_float(float value) {
    uint32_t word = 0;
    memcpy(&word, &value, sizeof word);
    return scratch_format("['flt ','%s']", little_endian_hex(word));
}

const char *energy_channel(const char *name, const char *unit, const char *fields) {
    return scratch_format("{'driver':'pmgr','group':'Energy Model','name':'%s','unit':'%s',%s}",
                          name, unit, fields);
}
