#include "client/show/csv.h"

#include <string.h>

#include "client/show/output.h"
#include "client/show/terminal.h"

static void begin_cell(Csv *csv) {
    if (csv->in_row)
        fputc(',', csv->out);
    csv->in_row = true;
}

void csv_add_text(Csv *csv, const char *text) {
    char *safe = terminal_safe_text(&(Terminal){}, text); /* It may end up on a terminal. */
    char first = safe[strspn(safe, " ")];
    /* Some locales' spreadsheets split at semicolons. */
    bool quoted = strpbrk(safe, ",;\"") != nullptr;
    begin_cell(csv);
    if (quoted)
        fputc('"', csv->out);
    if (first && strchr("=+-@", first))
        fputc('\'', csv->out);
    for (const char *next = safe; *next; next++) {
        if (*next == '"')
            fputc('"', csv->out);
        fputc(*next, csv->out);
    }
    if (quoted)
        fputc('"', csv->out);
    free(safe);
}

void csv_add_value(Csv *csv, const json_t *value) {
    if (json_is_string(value)) {
        csv_add_text(csv, json_string_value(value));
        return;
    }
    begin_cell(csv);
    if (json_is_number(value))
        output_number(csv->out, json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", csv->out);
    for (size_t i = 0; i < json_array_size(value); i++) {
        fputs(i ? " " : "", csv->out);
        output_number(csv->out, json_number_value(json_array_get(value, i)));
    }
}

void csv_add_keys(Csv *csv, const char *const *keys) {
    for (; *keys; keys++)
        csv_add_text(csv, *keys);
}

void csv_add_fields(Csv *csv, const char *const *keys, const json_t *row) {
    for (; *keys; keys++)
        csv_add_value(csv, json_object_get(row, *keys));
}

void csv_end_row(Csv *csv) {
    fputc('\n', csv->out);
    csv->in_row = false;
}

void csv_print(FILE *out, const char *const *keys, const json_t *rows) {
    Csv csv = {.out = out};
    csv_add_keys(&csv, keys);
    csv_end_row(&csv);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        csv_add_fields(&csv, keys, json_array_get(rows, i));
        csv_end_row(&csv);
    }
}
