/* Turns the queues of GPU clients into the GPU time of processes. */
#pragma once

#include "daemon/meter/process.h"

typedef struct {
    uint64_t id;
    Process *owner;     /* a client stays with its first process */
    bool owner_guessed; /* its pid has not been read since it was first seen */
    bool has_baseline;
    bool was_busy;
    bool gained_much; /* at its last read: more than a trickle beside a long command buffer */
    bool listed;      /* in the last good walk */
    unsigned walks_missed;
    uint64_t read_ns; /* of the baseline */
    uint64_t seen_ns;
    uint64_t first_elapsed_ns;
    ARRAY(uint64_t) queues_ns;
} Client;

typedef struct {
    ARRAY(Client) all; /* by id */
    uint64_t highest_id;
    bool ever_read;
    bool has_baseline; /* some walk has told the GPU time of a client, or that there was none */
    uint64_t read_ns;
    uint64_t total_until_ns;
    /* A busy client could not be read, so that shares of the GPU's energy would be wrong. */
    bool incomplete;
    /* The walk may have ended before a busy client. */
    bool doubtful;
} ClientTable;

void client_table_finish(ClientTable *table);
/* For a reading whose clients are fresh, after its processes. Returns the GPU time of all. */
Amount client_table_read(ClientTable *table, ProcessTable *processes, const Reading *reading,
                         const Timeline *timeline);
