/* Controls the simulated Mac, of which a program has one. Any thread may call these.
 * docs/simulator.md describes machine files and frames. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "common/problem.h"

/* The wall clock, in Unix seconds, at a machine's first frame. */
constexpr int SIMMAC_START_TIME_S = 1800000000;

/* Forgets the machine, the faults and the counts, and applies the first frame. Borrows `machine`.
 * Without a load, the machine is empty and has been up for 100 s. */
bool simmac_load(const json_t *machine, Problem *problem);
bool simmac_load_file(const char *path, Problem *problem);
/* Applies the loaded machine's next frame. False when there is none. */
bool simmac_step();
/* Applies a frame, in which `at_s` is optional. Borrows it. A bad frame changes nothing. */
bool simmac_apply(const json_t *frame, Problem *problem);
/* The same for a frame written in a test, with ' for ". Aborts if it is bad. */
[[gnu::format(printf, 1, 2)]]
void simmac_apply_text(const char *format, ...);

void simmac_advance(uint64_t awake_ns);
void simmac_sleep(uint64_t asleep_ns);
void simmac_set_wall_clock(double time_s);
uint64_t simmac_awake_ns();
/* 13 or later. The default is 15. */
void simmac_set_macos(int major_version);

/* The Apple calls that can fail or block. nullptr past the last. */
const char *simmac_call_name(size_t index);

/* Below, `call` is one of those names; any other aborts. It may be narrowed by what it is asked:
 *   IORegistryEntryCreateCFProperty:AppUsage   IOServiceGetMatchingServices:AGXAccelerator
 *   IOReportCreateSamples:pmgr (a driver)      IOReportCopyChannelsInGroup:GPU Stats
 *   IOConnectCallStructMethod:TCMb             sysctlbyname:vm.swapusage    dlsym:NAME
 *   proc_pidinfo:4 (a flavour)                 proc_pid_rusage:600 (a pid)  sysctl:49 (mib[1]) */

constexpr uint64_t SIMMAC_FOREVER = UINT64_MAX;

/* Lets `after` uses pass, then fails the next `times`. */
void simmac_fail(const char *call, uint64_t after, uint64_t times);
/* Lets `after` uses pass, and applies a frame, written with ' for ", just before the next. */
[[gnu::format(printf, 3, 4)]]
void simmac_apply_before(const char *call, uint64_t after, const char *format, ...);
/* Callers wait, before the call has any effect, until it is restored. */
void simmac_block(const char *call);
/* Ends what simmac_fail and simmac_block began under that very name; with nullptr, all of it. */
void simmac_restore(const char *call);
/* How many threads are waiting in a blocked call. */
int simmac_blocked_threads();

/* A subscription that holds a channel of this IOReport group fails. */
void simmac_refuse_group(const char *group, bool refused);
/* The next walk of an entry's children ends, with no error, after this many. */
void simmac_end_walk_after(size_t children);

/* Since the load; for a narrowed call, since it was first named here. */
uint64_t simmac_uses(const char *call);
uint64_t simmac_failures();
/* Kernel calls since this was last called, as a new reference:
 * {"registry":403,"process":75,"smc":0,"ioreport":{"gpu":1}} */
json_t *simmac_take_calls();
/* Objects, port references, notify tokens and kernel buffers that are held now. */
size_t simmac_leaks();
