#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int kern_return_t;
typedef int boolean_t;
typedef int integer_t;
typedef unsigned int natural_t;
typedef natural_t mach_port_name_t, mach_msg_type_number_t, task_flavor_t;
typedef unsigned int mach_port_t;
typedef mach_port_t task_t, task_name_t, task_port_t, host_t, ipc_space_t, vm_map_t;
typedef uintptr_t vm_size_t, vm_offset_t, vm_address_t;
typedef uint64_t mach_vm_size_t, mach_vm_address_t;
typedef integer_t host_flavor_t;
typedef int processor_flavor_t;
typedef integer_t *host_info_t, *host_info64_t, *task_info_t, *processor_info_array_t;

#define KERN_SUCCESS 0
#define KERN_INVALID_ADDRESS 1
#define KERN_INVALID_ARGUMENT 4
#define KERN_FAILURE 5
#define KERN_RESOURCE_SHORTAGE 6
#define KERN_INVALID_NAME 15
#define MACH_SEND_INVALID_DEST 0x10000003
#define MACH_PORT_NULL 0
#define MACH_PORT_DEAD ((mach_port_name_t)~0)
#define MACH_PORT_VALID(name) (((name) != MACH_PORT_NULL) && ((name) != MACH_PORT_DEAD))

#define SIMMAC_WORDS(type) ((mach_msg_type_number_t)(sizeof(type) / sizeof(integer_t)))

#define CPU_STATE_MAX 4
#define CPU_STATE_USER 0
#define CPU_STATE_SYSTEM 1
#define CPU_STATE_IDLE 2
#define CPU_STATE_NICE 3

#define HOST_CPU_LOAD_INFO 3
#define HOST_CPU_LOAD_INFO_COUNT SIMMAC_WORDS(host_cpu_load_info_data_t)
typedef struct host_cpu_load_info {
    natural_t cpu_ticks[CPU_STATE_MAX];
} host_cpu_load_info_data_t, *host_cpu_load_info_t;

#define PROCESSOR_CPU_LOAD_INFO 2
#define PROCESSOR_CPU_LOAD_INFO_COUNT SIMMAC_WORDS(processor_cpu_load_info_data_t)
typedef struct processor_cpu_load_info {
    unsigned int cpu_ticks[CPU_STATE_MAX];
} processor_cpu_load_info_data_t, *processor_cpu_load_info_t;

#define HOST_VM_INFO64 4
#define HOST_VM_INFO64_COUNT SIMMAC_WORDS(vm_statistics64_data_t)
typedef struct vm_statistics64 {
    natural_t free_count, active_count, inactive_count, wire_count;
    uint64_t zero_fill_count, reactivations, pageins, pageouts, faults, cow_faults, lookups, hits;
    uint64_t purges;
    natural_t purgeable_count, speculative_count;
    uint64_t decompressions, compressions, swapins, swapouts;
    natural_t compressor_page_count, throttled_count, external_page_count, internal_page_count;
    uint64_t total_uncompressed_pages_in_compressor;
} vm_statistics64_data_t, *vm_statistics64_t;

#define TASK_VM_INFO 22
#pragma pack(push, 4)
typedef struct task_vm_info {
    mach_vm_size_t virtual_size;
    integer_t region_count, page_size;
    mach_vm_size_t resident_size, resident_size_peak, device, device_peak, internal, internal_peak;
    mach_vm_size_t external, external_peak, reusable, reusable_peak, purgeable_volatile_pmap;
    mach_vm_size_t purgeable_volatile_resident, purgeable_volatile_virtual, compressed;
    mach_vm_size_t compressed_peak, compressed_lifetime, phys_footprint;
    mach_vm_address_t min_address, max_address;
    int64_t ledger_phys_footprint_peak;
    int64_t ledger_purgeable_nonvolatile, ledger_purgeable_novolatile_compressed;
    int64_t ledger_purgeable_volatile, ledger_purgeable_volatile_compressed;
    int64_t ledger_tag_network_nonvolatile, ledger_tag_network_nonvolatile_compressed;
    int64_t ledger_tag_network_volatile, ledger_tag_network_volatile_compressed;
    int64_t ledger_tag_media_footprint, ledger_tag_media_footprint_compressed;
    int64_t ledger_tag_media_nofootprint, ledger_tag_media_nofootprint_compressed;
    int64_t ledger_tag_graphics_footprint, ledger_tag_graphics_footprint_compressed;
    int64_t ledger_tag_graphics_nofootprint, ledger_tag_graphics_nofootprint_compressed;
    int64_t ledger_tag_neural_footprint, ledger_tag_neural_footprint_compressed;
    int64_t ledger_tag_neural_nofootprint, ledger_tag_neural_nofootprint_compressed;
    uint64_t limit_bytes_remaining;
    integer_t decompressions;
    int64_t ledger_swapins;
    int64_t ledger_tag_neural_nofootprint_total, ledger_tag_neural_nofootprint_peak;
} task_vm_info_data_t, *task_vm_info_t;
#pragma pack(pop)
#define TASK_VM_INFO_COUNT SIMMAC_WORDS(task_vm_info_data_t)
#define TASK_VM_INFO_REV0_COUNT ((mach_msg_type_number_t)36)
#define TASK_VM_INFO_REV1_COUNT ((mach_msg_type_number_t)38)
#define TASK_VM_INFO_REV2_COUNT ((mach_msg_type_number_t)42)
#define TASK_VM_INFO_REV3_COUNT ((mach_msg_type_number_t)84)

extern mach_port_t mach_task_self_;
#define mach_task_self() mach_task_self_
extern vm_size_t vm_page_size, vm_kernel_page_size;

mach_port_t mach_host_self(void);
kern_return_t mach_port_deallocate(ipc_space_t task, mach_port_name_t name);
kern_return_t vm_deallocate(vm_map_t target_task, vm_address_t address, vm_size_t size);
kern_return_t task_name_for_pid(mach_port_name_t target_tport, int pid, mach_port_name_t *tn);
kern_return_t task_info(task_name_t target_task, task_flavor_t flavor, task_info_t task_info_out,
                        mach_msg_type_number_t *task_info_outCnt);
kern_return_t host_page_size(host_t host, vm_size_t *out_page_size);
kern_return_t host_statistics(host_t host_priv, host_flavor_t flavor, host_info_t host_info_out,
                              mach_msg_type_number_t *host_info_outCnt);
kern_return_t host_statistics64(host_t host_priv, host_flavor_t flavor,
                                host_info64_t host_info64_out,
                                mach_msg_type_number_t *host_info64_outCnt);
kern_return_t host_processor_info(host_t host, processor_flavor_t flavor,
                                  natural_t *out_processor_count,
                                  processor_info_array_t *out_processor_info,
                                  mach_msg_type_number_t *out_processor_infoCnt);
char *mach_error_string(kern_return_t error_value);
