/* Accounts over a range as rows and as JSON, for summaries and jobs alike. Units are seconds and
 * joules, and NAN is unknown. */
#pragma once

#include "daemon/history/range.h"
#include "daemon/methods/rows.h"

/* Sets the row's times and energies, and its average over `covered_s`. Leaves it the peaks. */
void account_row_set_uses(Row *row, const double uses[USE_COUNT], double covered_s);
void account_row_set_peaks(Row *row, double gpu_percent, const double sizes_bytes[SIZE_COUNT]);
/* Adds what a reply does not show of the row: all of it, or the known part of what is null. */
void account_row_add_hidden(const Row *row, bool is_listed, double uses[USE_COUNT]);

/* The four uses that a process has. */
void account_set_own_uses(json_t *object, const double uses[USE_COUNT]);
/* A set of totals: the uses, `energy_j`, and the two energies that no process has. */
json_t *account_totals_json(const double uses[USE_COUNT], double dram_energy_j,
                            double system_energy_j);
/* The same fields, holding for how long each is known. */
json_t *account_measured_json(const uint64_t measured_ns[TOTAL_COUNT]);
/* The machine's total of each use. */
extern const Total account_totals[USE_COUNT];

/* Each metric's `avg`, `min` and `max`. */
json_t *account_system_json(const SystemUse *system);
/* A reason for each field of `totals`, and each metric of `system`, that is null. */
json_t *account_unavailable_json(const Engine *engine, const json_t *totals, const json_t *system);
