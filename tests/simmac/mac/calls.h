/* The door of the simulated kernel: its lock, its counts and the faults that tests set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { KIND_FREE, KIND_REGISTRY, KIND_PROCESS, KIND_SMC, KIND_COUNT } CallKind;

typedef enum {
#define CALL(name, kind) CALL_##name,
#include "tests/simmac/mac/calls.def"
#undef CALL
    CALL_COUNT,
} Call;

/* Holds the one lock until the end of the block. All else in the simulated kernel needs it. */
#define KERNEL_LOCKED [[gnu::cleanup(calls_unlock), maybe_unused]] int kernel_lock = calls_lock()
int calls_lock();
void calls_unlock(const int *unused);

/* Counts the call, waits while it is blocked, and tells whether it is to fail. The machine may
 * change during the wait, so look at it only afterwards. `subject` may be nullptr. */
bool call_fails(Call call, const char *subject);
bool call_fails_for(Call call, int64_t subject);
/* For a call with several subjects: after call_fails with none, once for each. */
bool call_subject_fails(Call call, const char *subject);

/* For calls that cannot fail. */
void calls_count(CallKind kind);
void calls_count_sample(const char *driver);
void calls_reset();
