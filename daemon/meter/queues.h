/* The GPU time that one client's command queues gained between two reads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Queues have no ids and vanish with their time, so they are paired in order, by least growth, and
 * one without a partner counts in full. Returns UNREAD if that takes more time than queues can have
 * gained in `span_ns`, which means that the counters are not the same ones. */
uint64_t queues_growth_ns(const uint64_t *before_ns, size_t before_count, const uint64_t *now_ns,
                          size_t now_count, uint64_t span_ns);
