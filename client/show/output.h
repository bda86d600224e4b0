/* Output for scripts. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* On one line, but indented on a terminal. */
void output_json(FILE *out, const json_t *value);
/* On one line everywhere, as in a stream. */
void output_json_line(FILE *out, const json_t *value);
/* Bare: at most six decimals, and never an exponent. */
void output_number(FILE *out, double value);
/* A new reference: null for NAN, and an integer where it is whole. */
json_t *output_json_number(double value);

/* Flushes stdout. If any write to it has failed, says so and returns false. The end of every
 * command does this; one that streams does it after each result. */
bool output_flush();
