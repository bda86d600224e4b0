#include "client/show/output.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "client/show/say.h"

static void dump(FILE *out, const json_t *value, size_t terminal_layout) {
    /* JSON lets C1 controls and bidi overrides stand, and a terminal would obey them. */
    size_t layout = isatty(fileno(out)) ? terminal_layout | JSON_ENSURE_ASCII : JSON_COMPACT;
    json_dumpf(value, out, layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    fputc('\n', out);
}

void output_json(FILE *out, const json_t *value) {
    dump(out, value, JSON_INDENT(2));
}

void output_json_line(FILE *out, const json_t *value) {
    dump(out, value, JSON_COMPACT);
}

void output_number(FILE *out, double value) {
    char text[DBL_MAX_10_EXP + 16];
    size_t size = (size_t)snprintf(text, sizeof text, "%.6f", value);
    while (text[size - 1] == '0')
        size--;
    fwrite(text, 1, text[size - 1] == '.' ? size - 1 : size, out);
}

json_t *output_json_number(double value) {
    if (!(fabs(value) < 0x1p53))
        return json_null();
    return value == (double)(json_int_t)value ? json_integer((json_int_t)value) : json_real(value);
}

bool output_flush() {
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    say("cannot write the output%s%s", errno ? ": " : "", errno ? strerror(errno) : "");
    clearerr(stdout);
    return false;
}
