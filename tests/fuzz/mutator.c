/* Most changes of single bytes only break the JSON. So every other change swaps a whole number. */
#include <ctype.h>

#include "common/alloc.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static const char *const values[] = {
        "0",    "1",    "2",    "31",    "-1",   "0.5",   "1e-9",       "1e9",
        "3e9",  "61e9", "1e12", "7e14",  "9e18", "1e19",  "1e308",      "4294967295",
        "null", "[]",   "{}",   "\"0\"", "1e10", "-1e10", "1900000002", "9223372036854775807",
    };
    const char *value = values[seed / 2 % COUNT_OF(values)];
    size_t from = size ? seed / 2 / COUNT_OF(values) % size : 0;
    while (from < size && !(from > 0 && isdigit(data[from]) && strchr(":[,", data[from - 1])))
        from++;
    size_t end = from;
    while (end < size && (isdigit(data[end]) || data[end] == '.' || data[end] == 'e'))
        end++;
    size_t bytes = strlen(value);
    size_t new_size = size - (end - from) + bytes;
    if (seed % 2 || from == size || new_size > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + from + bytes, data + end, size - end);
    memcpy(data + from, value, bytes); // NOLINT(bugprone-not-null-terminated-result)
    return new_size;
}
