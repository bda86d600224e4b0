/* The daemon is tested from outside: it replays a made-up Mac and answers over its socket. */
#pragma once

#include "tests/support/support.h"

constexpr int TRAINER = 42;
constexpr int SUITE_TIMEOUT_S = 600;

#define TRAINER_ROW "processes[pid=42]"

/* A Mac past its baseline, on which TRAINER has a long past. `client` may be nullptr. */
Mac *mac_with_trainer(uint64_t *client);
void mac_wait(Mac *mac, int readings, MacStep step);

/* Each replays the recording so far, asks once and stops the daemon. */
json_t *answer_of(Mac *mac, const char *method, const char *params);
json_t *snapshot_of(Mac *mac); /* with `all` and `detail` */
json_t *summary_of(Mac *mac);  /* with every row, and checked by expect_conserved */

/* Rows, `other` and `unattributed` add up to the total GPU time and energy. */
void expect_conserved(const json_t *summary);
/* The system metric is null, with a reason. */
void expect_unknown(const json_t *snapshot, const char *metric);
double sum_of(const json_t *rows, const char *field);
size_t count_events(const json_t *result, const char *type);
