#include "daemon/methods/method.h"
#include "daemon/recording/recording.h"

typedef struct {
    Engine *engine;
    Call *call;
    Listener listener;
    RecordingWriter writer;
    bool has_header;
} Recorder;

static void end_recorder(void *context) {
    Recorder *recorder = context;
    engine_stop_listening(recorder->engine, &recorder->listener);
    recording_writer_finish(&recorder->writer);
    free(recorder);
}

static void send_reading(Recorder *recorder) {
    const Feed *feed = recorder->engine->feed;
    Buffer line = {};
    if (!recorder->has_header) {
        recording_write_header(&(RecordingHeader){feed->interval_ns, feed->simulated,
                                                  feed->all_processes, feed->reading.machine},
                               &line);
        call_stream(recorder->call, (Encoded){"", 0, line.items, line.count});
        recorder->has_header = true;
        line.count = 0;
    }
    recording_write(&recorder->writer, &feed->reading, &line);
    call_stream(recorder->call, (Encoded){"", 0, line.items, line.count});
    ARRAY_FREE(&line);
}

static void hear(void *context, News news) {
    Recorder *recorder = context;
    if (news == NEWS_END) {
        call_fail(recorder->call, ERROR_UNAVAILABLE, "the replay has ended");
    } else if (recorder->has_header && call_backlog_bytes(recorder->call) > MAX_BACKLOG_BYTES) {
        call_fail(recorder->call, ERROR_BUSY,
                  "the readings were not read in time, and none may be skipped");
    } else {
        send_reading(recorder);
        return;
    }
    end_recorder(recorder);
}

static bool run(Service *service, Call *call, const json_t *, Problem *) {
    Recorder *recorder = alloc_zeroed(1, sizeof *recorder);
    *recorder = (Recorder){.engine = service->engine, .call = call, .listener = {hear, recorder}};
    engine_listen(service->engine, &recorder->listener);
    call_on_abandon(call, end_recorder, recorder);
    if (service->engine->feed->has_reading)
        send_reading(recorder);
    if (service->engine->feed->ended)
        hear(recorder, NEWS_END);
    return true;
}

const Method readings_method = {"readings", "The lines of a recording, as they are made", NO_PARAMS,
                                run};
