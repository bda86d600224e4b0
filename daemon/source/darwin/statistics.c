#include "daemon/source/darwin/statistics.h"

static const struct {
    SystemMetric metric;
    const char *key;
} keys[] = {
    {SYSTEM_GPU_DEVICE, "Device Utilization %"},
    {SYSTEM_GPU_RENDERER, "Renderer Utilization %"},
    {SYSTEM_GPU_TILER, "Tiler Utilization %"},
    {SYSTEM_GPU_MEMORY, "In use system memory"},
    {SYSTEM_GPU_ALLOCATED, "Alloc system memory"},
    {SYSTEM_GPU_RECOVERIES, "recoveryCount"},
    {SYSTEM_GPU_DRIVER_MEMORY, "In use system memory (driver)"},
    {SYSTEM_GPU_PARAMETER_BUFFER, "Allocated PB Size"},
    {SYSTEM_GPU_TILED_SCENE, "TiledSceneBytes"},
    {SYSTEM_GPU_SPLIT_SCENES, "SplitSceneCount"},
    {SYSTEM_GPU_LAST_RECOVERY, "lastRecoveryTime"},
};

void statistics_read(Statistics *statistics, const Accelerator *accelerator, Reading *reading) {
    CFTypeRef values = io_copy_property(accelerator->service, CFSTR("PerformanceStatistics"));
    bool first = statistics->generation_read != accelerator->generation;
    if (values)
        statistics->generation_read = accelerator->generation;

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        SystemMetric metric = keys[i].metric;
        int part = PART_GAUGE + (int)metric;
        uint64_t value = 0;
        if (!accelerator->service)
            reading_fail(reading, part, "%s", accelerator->absence);
        else if (!values)
            reading_fail(reading, part, "the GPU driver gave no PerformanceStatistics");
        else if (!cf_unsigned(cf_member_named(values, keys[i].key), &value))
            reading_fail(reading, part, "the GPU driver does not report \"%s\"", keys[i].key);
        else if (first && system_metrics.metrics[metric].unit == UNIT_PERCENT)
            reading_fail(reading, part, "the driver's first figure covers an unknown span");
        else
            reading_set_gauge(reading, metric, (double)value);
    }
    cf_release(values);
}
