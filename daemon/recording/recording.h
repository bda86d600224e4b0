/* Recordings: a header line, one whole reading, then a JSON Merge Patch for each reading. */
#pragma once

#include "common/buffer.h"
#include "common/problem.h"
#include "daemon/source/request.h"

/* What a reader refuses, so that no file makes it grow without end. */
constexpr int RECORDING_MAX_LINE_BYTES = 16 << 20;
constexpr int RECORDING_MAX_ENTRIES = 32768;  /* clients, processes or apps at one time */
constexpr int RECORDING_MAX_QUEUES = 1 << 20; /* of all clients together */

typedef struct {
    uint64_t interval_ns;
    bool simulated;
    bool all_processes; /* made with --scope all */
    Machine machine;
} RecordingHeader;

/* A new reference, as in a header and in `status`. */
json_t *recording_machine_json(const Machine *machine);

/* Start from a zeroed one. Each call appends one JSON object, without a newline. */
typedef struct {
    json_t *previous;
} RecordingWriter;

void recording_write_header(const RecordingHeader *header, Buffer *out);
void recording_write(RecordingWriter *writer, const Reading *reading, Buffer *out);
void recording_writer_finish(RecordingWriter *writer);

typedef struct RecordingReader RecordingReader;

typedef enum {
    RECORDING_READING,
    RECORDING_END,
    RECORDING_TORN, /* the end, after dropping an unfinished last line, which the problem names */
    RECORDING_BAD,  /* the problem names the file, the line and the cause */
} RecordingStatus;

/* Reads the header. A problem names the file. */
RecordingReader *recording_open(const char *path, RecordingHeader *header, Problem *problem);
void recording_close(RecordingReader *reader);

/* Replaces all of `reading` but `machine`. Each part is read or failed, and none is skipped but
 * the gauges of metrics that the meter derives. The clocks of successive readings never run back,
 * except for the wall clock. */
RecordingStatus recording_read(RecordingReader *reader, Reading *reading, Problem *problem);
