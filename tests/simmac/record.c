/* simmac-record: the Darwin source's recording of a machine file, one reading for each frame. */
#include <stdio.h>

#include "common/units.h"
#include "daemon/recording/recording.h"
#include "daemon/sampler/cadence.h"
#include "daemon/source/source.h"
#include "tests/simmac/simmac.h"

constexpr uint64_t INTERVAL_NS = NS_PER_S;

typedef struct {
    Source *source;
    Cadence cadence;
    Reading current, fresh;
    RecordingHeader header;
} Recorder;

static void read_parts(Recorder *recorder, unsigned wants) {
    SourceRequest request = {.wants = wants};
    reading_clear(&recorder->fresh);
    recorder->fresh.clocks = recorder->current.clocks;
    recorder->fresh.tick = true;
    source_read(recorder->source, &request, &recorder->fresh);
    if (recorder->fresh.machine_read)
        recorder->header.machine = recorder->fresh.machine;
    reading_take(&recorder->current, &recorder->fresh);
}

static void read_frame(Recorder *recorder) {
    recorder->current.clocks = source_clocks();
    recorder->current.tick = true;
    unsigned wants =
        cadence_tick(&recorder->cadence, &recorder->current.clocks, INTERVAL_NS, false);
    read_parts(recorder, wants & WANT_FAST);
    if (wants & WANT_SLOW)
        read_parts(recorder, wants & WANT_SLOW);
}

/* Consumes the buffer. */
static void print(Buffer *text, FILE *file) {
    fwrite(text->items, 1, text->count, file);
    ARRAY_FREE(text);
}

int main(int argc, char **argv) {
    Problem problem;
    if (argc != 2) {
        fputs("usage: simmac-record MACHINE.json\n", stderr);
        return 2;
    }
    if (!simmac_load_file(argv[1], &problem)) {
        fprintf(stderr, "simmac-record: %s\n", problem.text);
        return 1;
    }

    Recorder recorder = {
        .source = source_create(),
        .header = {.interval_ns = INTERVAL_NS, .simulated = true},
    };
    RecordingWriter writer = {};
    Buffer readings = {};
    json_t *calls = json_array();
    do {
        read_frame(&recorder);
        recording_write(&writer, &recorder.current, &readings);
        buffer_append_text(&readings, "\n");
        json_array_append_new(calls, simmac_take_calls());
    } while (simmac_step());
    source_destroy(recorder.source);
    recording_writer_finish(&writer);
    reading_finish(&recorder.current);
    reading_finish(&recorder.fresh);

    /* Written last, since the machine may be found only in a later frame. */
    Buffer text = {};
    recording_write_header(&recorder.header, &text);
    buffer_append_text(&text, "\n");
    print(&text, stdout);
    print(&readings, stdout);

    json_t *report = json_pack("{sIso}", "leaks", (json_int_t)simmac_leaks(), "calls", calls);
    buffer_append_json(&text, report);
    buffer_append_text(&text, "\n");
    print(&text, stderr);
    json_decref(report);
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 1;
}
