/* CSV for scripts and spreadsheets. Unknown is an empty cell, and no text can run as a formula. */
#pragma once

#include <jansson.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    bool in_row;
} Csv;

void csv_add_text(Csv *csv, const char *text);
/* The items of a list of numbers are joined by spaces. */
void csv_add_value(Csv *csv, const json_t *value);
/* Adds a cell for each key: the key itself, or its value in `row`. `keys` ends with nullptr. */
void csv_add_keys(Csv *csv, const char *const *keys);
void csv_add_fields(Csv *csv, const char *const *keys, const json_t *row);
void csv_end_row(Csv *csv);

/* A header, then a line for each object of `rows`. */
void csv_print(FILE *out, const char *const *keys, const json_t *rows);
