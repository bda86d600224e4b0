/* A summary for people, from the top down. A job's report shares two of its pieces. */
#pragma once

#include <jansson.h>

#include "client/show/terminal.h"

typedef struct {
    const char *sort; /* the field that was asked for, or nullptr */
    bool filtered;    /* `other` holds what a filter left out */
} ReportOptions;

void report_print(const Terminal *terminal, const json_t *summary, ReportOptions options);

/* The whole machine's energy and its rails', from `totals` and `measured_s`. */
void report_print_energy(const Terminal *terminal, const json_t *summary);
/* Each row's share, then the others, the rest and the total, and what the list covers. */
void report_print_shares(const Terminal *terminal, const json_t *summary, ReportOptions options);

/* Whether `measured_s` falls short of `covered_s` by more than the edges of windows explain. */
bool report_falls_short(double measured_s, double covered_s);

/* Whether so many apps are missing that what no row owns must not be called the display's. */
bool report_misses_apps(const json_t *summary);

/* A row's AccountMetric. Where only a part of its energy is known, that part: it must not pass for
 * the display's. */
double report_amount(const json_t *row, int metric);
/* Whether the true figure may be higher: such an energy, or a group's peak, which is only its
 * highest member's. */
bool report_is_partial(const json_t *row, int metric);

typedef enum { WHOLE_MACHINE, WHOLE_TOTAL, WHOLE_LISTED } WholeKind;

typedef struct {
    double listed; /* the rows and `other`, added up */
    double whole;
    WholeKind kind;
} Whole;

/* What the rows' amounts are shares of: the whole machine's energy, the summary's total or, where
 * that is unknown or less than the rows, their own sum. */
Whole report_whole(const json_t *summary, int metric);

/* The rows of `processes`. */
void report_print_csv(FILE *out, const json_t *summary);
