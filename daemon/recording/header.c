#include "daemon/recording/header.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/units.h"
#include "daemon/recording/fields.h"

#define FORMAT "gpuproc-recording"
constexpr int VERSION = 1;

static const Field header_fields[] = {
    FIELD("simulated", FIELD_FLAG, RecordingHeader, simulated),
    {},
};

json_t *recording_machine_json(const Machine *machine) {
    json_t *object = json_pack("{snsnsnsn}", "model", "gpu_cores", "gpu_freq_mhz", "memory_bytes");
    json_object_update_new(object, fields_json(machine_fields, machine));
    return object;
}

void recording_write_header(const RecordingHeader *header, Buffer *out) {
    json_t *line = json_pack("{ss si sf sb ss so}", "format", FORMAT, "version", VERSION,
                             "interval_s", from_nano(header->interval_ns), "simulated",
                             header->simulated, "scope", header->all_processes ? "all" : "gpu",
                             "machine", recording_machine_json(&header->machine));
    fields_append_line(out, line);
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

bool header_is_one(const json_t *line) {
    return is_text(json_object_get(line, "format"), FORMAT);
}

static bool read_version(const json_t *value, Problem *problem) {
    uint64_t version;
    if (!field_read_counter(value, &version, problem) || version == 0)
        return field_refuse(problem, "1", value);
    return version == VERSION ||
           problem_set(problem,
                       " %" PRIu64 " is newer than this release reads (%d): upgrade gpuproc",
                       version, VERSION);
}

static bool read_interval(const json_t *value, uint64_t *interval_ns, Problem *problem) {
    double interval_s = value ? json_number_value(value) : 1;
    if (!(interval_s >= 1e-6 && interval_s <= 1e6))
        return field_refuse(problem, "a number of seconds from 1e-6 to 1e6", value);
    *interval_ns = (uint64_t)llround(interval_s * 1e9);
    return true;
}

bool header_read(json_t *line, RecordingHeader *header, Problem *problem) {
    *header = (RecordingHeader){.all_processes = is_text(json_object_get(line, "scope"), "all")};
    if (!read_version(json_object_get(line, "version"), problem))
        return field_blame(problem, "version");
    if (!read_interval(json_object_get(line, "interval_s"), &header->interval_ns, problem))
        return field_blame(problem, "interval_s");
    json_t *machine = json_object_get(line, "machine");
    if (machine && !fields_patch(machine_fields, &header->machine, machine, problem))
        return field_blame(problem, "machine");
    return fields_patch(header_fields, header, line, problem);
}
