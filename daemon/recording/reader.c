#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/recording/header.h"
#include "daemon/recording/lines.h"
#include "daemon/recording/patched.h"
#include "daemon/recording/recording.h"

struct RecordingReader {
    char *path;
    Lines lines;
    Patched *patched;
    bool over;
};

/* Puts the file and line in front. The cause can quote the file, and may reach a terminal. */
static bool locate(const RecordingReader *reader, size_t line_number, Problem *problem) {
    for (char *byte = problem->text; *byte; byte++)
        if (*byte < ' ' || *byte > '~')
            *byte = '?';
    constexpr int SHOWN_PATH_BYTES = 256; /* leaves room for the cause */
    size_t path_bytes = strlen(reader->path);
    size_t hidden = path_bytes > SHOWN_PATH_BYTES ? path_bytes - SHOWN_PATH_BYTES : 0;
    while (hidden && (reader->path[hidden] & 0xC0) == 0x80)
        hidden++;
    return problem_set(problem, "%s%s: line %zu: %s", hidden ? "..." : "", reader->path + hidden,
                       line_number, problem->text);
}

static bool refuse_first_line(Line line, Problem *problem) {
    const char *hint = "it does not start with the header that `gpuprocctl record` writes";
    if (line.bytes == 0)
        hint = "it is empty";
    else if (line.bytes >= 2 && memcmp(line.text, "\x1F\x8B", 2) == 0)
        hint = "it is compressed; unpack it with gunzip";
    else if (line.bytes >= 2 &&
             (memcmp(line.text, "\xFF\xFE", 2) == 0 || memcmp(line.text, "\xFE\xFF", 2) == 0))
        hint = "it is UTF-16; save it as UTF-8";
    else if (line.bytes == 1 && line.text[0] == '{')
        hint = "each JSON object must be on one line, as `jq -c` prints it";
    return problem_set(problem, "not a gpuproc recording: %s", hint);
}

static bool read_header(Lines *lines, RecordingHeader *header, Problem *problem) {
    Line line;
    if (!lines_next(lines, &line, problem))
        return false;
    json_t *object = json_loadb(line.text, line.bytes, 0, nullptr);
    bool valid = header_is_one(object) ? header_read(object, header, problem)
                                       : refuse_first_line(line, problem);
    json_decref(object);
    return valid;
}

RecordingReader *recording_open(const char *path, RecordingHeader *header, Problem *problem) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        problem_set(problem, "%s: %s", path, strerror(errno));
        return nullptr;
    }
    RecordingReader *reader = alloc_zeroed(1, sizeof *reader);
    reader->path = alloc_string(path);
    reader->lines.descriptor = descriptor;
    reader->patched = patched_create();
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode))
        problem_set(problem, "%s: is a folder, not a recording", path);
    else if (read_header(&reader->lines, header, problem))
        return reader;
    else
        locate(reader, reader->lines.number, problem);
    recording_close(reader);
    return nullptr;
}

void recording_close(RecordingReader *reader) {
    if (!reader)
        return;
    patched_destroy(reader->patched);
    lines_finish(&reader->lines);
    free(reader->path);
    free(reader);
}

/* An editor may have given a torn line a newline, so what tells is that the object is not closed
 * and that nothing follows. */
static RecordingStatus judge_unparsed(Lines *lines, Line line, const json_error_t *error,
                                      Problem *problem) {
    bool unclosed =
        line.text[0] == '{' && (line.text[line.bytes - 1] != '}' ||
                                json_error_code(error) == json_error_premature_end_of_input);
    if (unclosed && lines_next(lines, &line, problem) && line.bytes == 0) {
        problem_set(problem, "the last line is unfinished, and was dropped");
        return RECORDING_TORN;
    }
    problem_set(problem, "not JSON: %s, at column %d", error->text, error->column);
    return RECORDING_BAD;
}

static RecordingStatus read_line(RecordingReader *reader, Line line, Reading *reading,
                                 Problem *problem) {
    json_error_t error;
    json_t *patch = json_loadb(line.text, line.bytes, JSON_DECODE_ANY, &error);
    if (!patch)
        return judge_unparsed(&reader->lines, line, &error, problem);
    bool valid;
    if (!json_is_object(patch))
        valid = field_refuse(problem, "an object", patch) || field_blame(problem, "a reading");
    else if (header_is_one(patch))
        valid = problem_set(problem, "a second header: recordings cannot be joined");
    else
        valid = patched_advance(reader->patched, patch, reading, problem);
    json_decref(patch);
    return valid ? RECORDING_READING : RECORDING_BAD;
}

RecordingStatus recording_read(RecordingReader *reader, Reading *reading, Problem *problem) {
    if (reader->over)
        return RECORDING_END;
    Line line;
    RecordingStatus status = RECORDING_BAD;
    bool got_line = lines_next(&reader->lines, &line, problem);
    size_t line_number = reader->lines.number;
    if (got_line)
        status = line.bytes ? read_line(reader, line, reading, problem) : RECORDING_END;
    if (status == RECORDING_BAD || status == RECORDING_TORN)
        locate(reader, line_number, problem);
    reader->over = status != RECORDING_READING;
    return status;
}
