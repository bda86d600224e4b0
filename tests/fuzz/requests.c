/* A client's bytes, through the socket and the real methods. */
#include "tests/fuzz/embedded_daemon.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerInitialize(int *, char ***) {
    static char recording[16384];
    FILE *file = fopen(FUZZ_FOLDER "/corpus/recording/busy.jsonl", "r");
    FUZZ_CHECK(file);
    size_t size = fread(recording, 1, sizeof recording, file);
    fclose(file);
    FUZZ_CHECK(size < sizeof recording && embedded_daemon_start(recording, size));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_decref(embedded_daemon_exchange(data, size, 1 + size / (1 + size % 7)));
    return 0;
}
