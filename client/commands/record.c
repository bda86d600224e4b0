#include <limits.h>
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/new_file.h"
#include "client/core/stream.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "common/units.h"

constexpr int MOST_PARTS = 10000;

static const Flag flag_output = {
    .name = "output",
    .letter = 'o',
    .value = {.kind = VALUE_FILE, .name = "FILE"},
    .help = "The file to write, or - for standard output",
};
static const Flag flag_duration = {
    .name = "duration",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "Stop after DURATION (default: at Ctrl-C)",
};

/* Counters start anew with each daemon, so each one's readings are a part, in a file of its own. */
typedef struct {
    char path[PATH_MAX];
    NewFile file;
    Buffer unwritten; /* the header waits for a reading, without which the file would not open */
    double interval_s;
    double first_ns, last_ns; /* on the clock that goes on in sleep */
    size_t readings;
} Part;

typedef struct {
    const char *path;
    bool force;
    double duration_s; /* or infinity */
    double earlier_s;  /* in the parts before this one */
    int parts_saved;
    Part part;
} Recorder;

static double part_span_s(const Part *part) {
    return part->readings ? (part->last_ns - part->first_ns) / 1e9 : 0;
}

static bool open_part(Recorder *recorder, Problem *problem) {
    Part *part = &recorder->part;
    if (recorder->parts_saved == 0)
        return new_file_open(&part->file, recorder->path, recorder->force, problem);
    for (int number = recorder->parts_saved + 1; number < MOST_PARTS; number++) {
        snprintf(part->path, sizeof part->path, "%s.%d", recorder->path, number);
        if (access(part->path, F_OK) != 0)
            break;
    }
    return new_file_open(&part->file, part->path, false, problem);
}

static bool close_part(Recorder *recorder, Problem *problem) {
    Part *part = &recorder->part;
    bool closed = !part->file.path || new_file_close(&part->file, problem);
    if (closed && part->readings > 0) {
        say("saved %zu reading%s over %s in %s", part->readings, part->readings == 1 ? "" : "s",
            format_duration(part_span_s(part)).text, part->file.path);
        recorder->parts_saved++;
        recorder->earlier_s += part_span_s(part);
    }
    ARRAY_FREE(&part->unwritten);
    *part = (Part){};
    return closed;
}

static bool take_line(Recorder *recorder, const json_t *line, Problem *problem) {
    Part *part = &recorder->part;
    bool is_header = !part->file.path && part->unwritten.count == 0;
    char *text = json_dumps(line, JSON_COMPACT); /* with every digit of each real */
    if (!text)
        return problem_set(problem, "the daemon sent no reading");
    buffer_append_text(&part->unwritten, text);
    free(text);
    buffer_append_text(&part->unwritten, "\n");
    if (is_header) {
        part->interval_s = field_number(line, "interval_s");
        return true;
    }
    if (!part->file.path && !open_part(recorder, problem))
        return false;
    if (!new_file_write(&part->file, part->unwritten.items, part->unwritten.count, problem))
        return false;
    part->unwritten.count = 0;
    if (!isnan(field_number(line, "elapsed_ns")))
        part->last_ns = field_number(line, "elapsed_ns");
    if (part->readings++ == 0) {
        part->first_ns = part->last_ns;
        if (isinf(recorder->duration_s) || recorder->parts_saved > 0)
            say("recording to %s; Ctrl-C stops", part->file.path);
    }
    return true;
}

static bool has_enough(const Recorder *recorder) {
    const Part *part = &recorder->part;
    return part->readings > 1 &&
           recorder->earlier_s + part_span_s(part) + part->interval_s / 2 > recorder->duration_s;
}

static bool record(Recorder *recorder, Stream *stream, Failure *failure) {
    Problem problem;
    int64_t deadline_ms = NO_DEADLINE; /* for a daemon that has gone to come back */
    while (!has_enough(recorder)) {
        json_t *line;
        StreamEvent event = stream_next(stream, deadline_ms, &line);
        bool going = true;
        if (event == STREAM_RESULT) {
            going = take_line(recorder, line, &problem);
            json_decref(line);
        } else if (event == STREAM_LOST) {
            bool is_stream = recorder->part.file.path && !recorder->part.file.is_created;
            going = close_part(recorder, &problem) &&
                    (!is_stream || problem_set(&problem, "a recording cannot span two daemons"));
            if (!isinf(recorder->duration_s))
                deadline_ms = waiting_now_ms() +
                              (int64_t)((recorder->duration_s - recorder->earlier_s) * 1000);
        } else if (event == STREAM_RESUMED) {
            deadline_ms = NO_DEADLINE;
        } else if (event == STREAM_TIMEOUT) {
            return failure_set(failure, EXIT_NO_DAEMON, "the daemon did not come back in time");
        } else {
            return event != STREAM_FAILED;
        }
        if (!going)
            return failure_set(failure, EXIT_FAILED, "%s", problem.text);
    }
    return true;
}

static int run(const Invocation *invocation, Session *session) {
    uint64_t duration_ns = invocation_duration_ns(invocation, &flag_duration, 0);
    Recorder recorder = {
        .path = invocation_text(invocation, &flag_output),
        .force = invocation_has(invocation, &flag_force),
        .duration_s = duration_ns ? from_nano(duration_ns) : (double)INFINITY,
    };
    Problem problem;
    if (!recorder.path)
        return fail(EXIT_USAGE, "record needs --output FILE");
    if (invocation_has(invocation, &flag_replay) && !invocation_has(invocation, &flag_speed))
        return fail(EXIT_USAGE, "to record a replay, give it a --speed: else it is over at once");
    if (!new_file_check(recorder.path, recorder.force, &problem))
        return fail(EXIT_FAILED, "%s", problem.text);

    Stream stream;
    waiting_catch_interrupts();
    bool recorded = stream_open(&stream, session, "readings", nullptr) &&
                    record(&recorder, &stream, &session->failure);
    stream_close(&stream);
    int status = recorded ? EXIT_DONE : session_fail(session);
    if (!close_part(&recorder, &problem))
        return fail(EXIT_FAILED, "%s", problem.text);
    if (recorded && recorder.parts_saved == 0)
        return fail(EXIT_FAILED, "stopped before the first reading, so nothing was saved");
    return status;
}

const Command command_record = {
    .name = "record",
    .group = GROUP_PAST,
    .summary = "Save raw readings to a file, for --replay",
    .description = "With --replay, other commands answer from the file, on any machine. It holds "
                   "the names of processes and scripts, so only you can read it. Ctrl-C or a full "
                   "disk leaves a file that opens.\n"
                   "If the daemon restarts, the recording goes on in FILE.2, then FILE.3.",
    .flags = FLAGS(&flag_output, &flag_duration, &flag_force),
    .examples =
        EXAMPLES({"gpuprocctl record --output run.jsonl --duration 10m", "Save ten minutes"},
                 {"gpuprocctl --replay run.jsonl summary", "Look at them later"}),
    .about_present = true,
    .run = run,
};
