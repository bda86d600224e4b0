/* Cuts a client's bytes into requests, in linear time and however they were split on the way.
 * It follows just enough of JSON to see where an object ends or breaks; jansson judges the rest. */
#pragma once

#include "common/buffer.h"

constexpr int MAX_REQUEST_BYTES = 64 << 10;

/* Borrowed until the framer is next fed or trimmed. */
typedef struct {
    bool too_large; /* and then nothing else is set */
    const char *text;
    size_t bytes;
    const char *id; /* the value of "id" as it was typed, or nullptr */
    size_t id_bytes;
} Frame;

/* Progress through one object. Positions count from its opening brace; 0 means none. */
typedef struct {
    enum { EXPECT_VALUE, EXPECT_KEY, EXPECT_COLON, EXPECT_COMMA } expect;
    bool in_string, escaped, in_word;
    unsigned depth;
    uint64_t arrays; /* a bit for each open bracket, innermost lowest */
    size_t key_at, id_at, id_end;
    size_t line_at;
    size_t restart_at; /* the first later line that starts like a request of its own */
} Outline;

/* A zeroed one is ready. Free `input` with ARRAY_FREE. */
typedef struct {
    Buffer input;
    size_t start;   /* of the frame under way */
    size_t scanned; /* from `start` */
    enum { FRAMER_BETWEEN, FRAMER_OBJECT, FRAMER_BAD_LINE, FRAMER_DROPPED_LINE } mode;
    bool in_remains; /* of a refused request that spans lines */
    bool indented;
    bool giving_up;
    Outline outline;
} Framer;

void framer_feed(Framer *framer, const char *bytes, size_t size);
/* False if more input is needed. With `at_end`, what is unfinished is a frame too. */
bool framer_next(Framer *framer, bool at_end, Frame *frame);
size_t framer_unscanned_bytes(const Framer *framer);
/* Gives back the storage that a long request needed. */
void framer_trim(Framer *framer);

/* After `{"params":` a whole request on the next line is valid JSON so far, and only the client's
 * silence shows that it waits for replies. Returns whether that was so, and frames are now due. */
bool framer_notice_silence(Framer *framer);
