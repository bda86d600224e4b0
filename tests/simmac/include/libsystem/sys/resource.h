/* Adds Darwin's declarations to the host's header. */
#pragma once
#pragma GCC system_header

#include_next <sys/resource.h>

#include <stdint.h>

#define RUSAGE_INFO_V4 4
#define RUSAGE_INFO_V5 5
#define RUSAGE_INFO_V6 6
#define RUSAGE_INFO_CURRENT RUSAGE_INFO_V6

typedef void *rusage_info_t;

#define SIMMAC_RUSAGE_V4_MEMBERS \
    uint8_t ri_uuid[16]; \
    uint64_t ri_user_time, ri_system_time, ri_pkg_idle_wkups, ri_interrupt_wkups, ri_pageins, \
        ri_wired_size, ri_resident_size, ri_phys_footprint, ri_proc_start_abstime, \
        ri_proc_exit_abstime, ri_child_user_time, ri_child_system_time, ri_child_pkg_idle_wkups, \
        ri_child_interrupt_wkups, ri_child_pageins, ri_child_elapsed_abstime, ri_diskio_bytesread, \
        ri_diskio_byteswritten, ri_cpu_time_qos_default, ri_cpu_time_qos_maintenance, \
        ri_cpu_time_qos_background, ri_cpu_time_qos_utility, ri_cpu_time_qos_legacy, \
        ri_cpu_time_qos_user_initiated, ri_cpu_time_qos_user_interactive, ri_billed_system_time, \
        ri_serviced_system_time, ri_logical_writes, ri_lifetime_max_phys_footprint, \
        ri_instructions, ri_cycles, ri_billed_energy, ri_serviced_energy, \
        ri_interval_max_phys_footprint, ri_runnable_time

struct rusage_info_v4 {
    SIMMAC_RUSAGE_V4_MEMBERS;
};

struct rusage_info_v5 {
    SIMMAC_RUSAGE_V4_MEMBERS;
    uint64_t ri_flags;
};

struct rusage_info_v6 {
    SIMMAC_RUSAGE_V4_MEMBERS;
    uint64_t ri_flags, ri_user_ptime, ri_system_ptime, ri_pinstructions, ri_pcycles, ri_energy_nj,
        ri_penergy_nj, ri_secure_time_in_system, ri_secure_ptime_in_system, ri_neural_footprint,
        ri_lifetime_max_neural_footprint, ri_interval_max_neural_footprint;
    uint64_t ri_reserved[9];
};
