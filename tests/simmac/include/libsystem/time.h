/* Adds Darwin's declarations to the host's header. */
#pragma once
#pragma GCC system_header

#include_next <time.h>

#include <stdint.h>

#define CLOCK_UPTIME_RAW 8

uint64_t clock_gettime_nsec_np(clockid_t clock_id);
