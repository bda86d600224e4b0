/* The clock of each performance state, from the device tree. */
#pragma once

#include "daemon/source/darwin/cf.h"
#include "daemon/source/reading.h"

/* The properties of `pmgr` and its kin: the tables are on `pmgr-child` on some chips. */
typedef struct {
    size_t count;
    struct {
        io_name_t name;
        CFDictionaryRef properties;
    } nodes[4];
} PowerManager;

/* Walks every device, so keep what it yields. */
void power_manager_init(PowerManager *manager);
void power_manager_finish(PowerManager *manager);

/* The GPU's own node, which repeats its table. The caller releases it. */
CFDictionaryRef gpu_node_copy_properties();

/* These leave the table empty where none is known to fit. */
bool clock_table_of_gpu(ClockTable *table);
bool clock_table_of_cluster(const PowerManager *manager, ClusterReading *cluster);
