#include "daemon/source/darwin/host.h"

#include <notify.h>
#include <sys/sysctl.h>

#include "common/units.h"
#include "daemon/source/darwin/private.h"
#include "daemon/source/darwin/system.h"

constexpr int HIGHEST_THERMAL_LEVEL = 4;

/* Not host_statistics, which the kernel answers from a cache once monitors ask too often. */
static void read_cpu_ticks(const Host *host, Reading *reading) {
    natural_t cores = 0;
    processor_info_array_t ticks = nullptr;
    mach_msg_type_number_t count = 0;
    if (host_processor_info(host->port, PROCESSOR_CPU_LOAD_INFO, &cores, &ticks, &count) !=
        KERN_SUCCESS) {
        reading_fail(reading, PART_CPU_TICKS, "the kernel gave no CPU load");
        return;
    }
    reading->cpu_busy_ticks = reading->cpu_idle_ticks = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % CPU_STATE_MAX == CPU_STATE_IDLE)
            reading->cpu_idle_ticks += (uint32_t)ticks[i];
        else
            reading->cpu_busy_ticks += (uint32_t)ticks[i];
    }
    vm_deallocate(mach_task_self(), (vm_address_t)ticks, count * sizeof *ticks);
    reading_mark_read(reading, PART_CPU_TICKS);
}

static void read_memory(Host *host, Reading *reading) {
    vm_statistics64_data_t pages = {};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (!host->page_bytes && host_page_size(host->port, &host->page_bytes) != KERN_SUCCESS)
        host->page_bytes = 0;
    if (!host->page_bytes || host_statistics64(host->port, HOST_VM_INFO64, (host_info64_t)&pages,
                                               &count) != KERN_SUCCESS) {
        reading_fail(reading, PART_GAUGE + SYSTEM_MEMORY_USED, "the kernel gave no memory figures");
        return;
    }
    uint64_t app_pages =
        pages.internal_page_count - min_u64(pages.purgeable_count, pages.internal_page_count);
    uint64_t used_pages = app_pages + pages.wire_count + pages.compressor_page_count;
    reading_set_gauge(reading, SYSTEM_MEMORY_USED, (double)(used_pages * host->page_bytes));
}

static void read_swap(Reading *reading) {
    struct xsw_usage swap;
    size_t size = sizeof swap;
    if (sysctlbyname("vm.swapusage", &swap, &size, nullptr, 0) == 0 && size == sizeof swap)
        reading_set_gauge(reading, SYSTEM_SWAP_USED, (double)swap.xsu_used);
    else
        reading_fail(reading, PART_GAUGE + SYSTEM_SWAP_USED, "the kernel gave no swap figures");
}

static void read_memory_pressure(Reading *reading) {
    uint64_t flag = 0;
    system_integer("kern.memorystatus_vm_pressure_level", &flag);
    for (int level = 0; level <= 2; level++) {
        if (flag == 1U << level) {
            reading_set_gauge(reading, SYSTEM_MEMORY_PRESSURE, level);
            return;
        }
    }
    reading_fail(reading, PART_GAUGE + SYSTEM_MEMORY_PRESSURE,
                 "the kernel gave no known level of memory pressure");
}

static void unregister_thermal(Host *host) {
    if (host->thermal_registered)
        notify_cancel(host->thermal_token);
    host->thermal_registered = false;
}

static void read_thermal_pressure(Host *host, Reading *reading) {
    if (!host->thermal_registered)
        host->thermal_registered = notify_register_check(THERMAL_PRESSURE_NOTIFICATION,
                                                         &host->thermal_token) == NOTIFY_STATUS_OK;
    uint64_t level = 0;
    if (host->thermal_registered &&
        notify_get_state(host->thermal_token, &level) == NOTIFY_STATUS_OK &&
        level <= HIGHEST_THERMAL_LEVEL) {
        reading_set_gauge(reading, SYSTEM_THERMAL_PRESSURE, (double)level);
        return;
    }
    unregister_thermal(host);
    reading_fail(reading, PART_GAUGE + SYSTEM_THERMAL_PRESSURE,
                 "the system gave no known level of thermal pressure");
}

void host_read(Host *host, Reading *reading) {
    if (!host->port) /* Each call of this takes a reference. */
        host->port = mach_host_self();
    read_cpu_ticks(host, reading);
    read_memory(host, reading);
    read_swap(reading);
    read_memory_pressure(reading);
    read_thermal_pressure(host, reading);
}

void host_finish(Host *host) {
    if (host->port)
        mach_port_deallocate(mach_task_self(), host->port);
    unregister_thermal(host);
}
