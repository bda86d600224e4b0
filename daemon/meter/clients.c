#include "daemon/meter/clients.h"

#include <string.h>

#include "common/units.h"
#include "daemon/meter/queues.h"

/* A walk can end early without an error, so a missing client may come back. */
#define MISSING_CLIENT_NS (300 * NS_PER_S)
/* A busy client that cannot be read holds the sharing of energy up for this long. */
#define UNREADABLE_CLIENT_NS (15 * NS_PER_S)

enum { MOST_MISSING_CLIENTS = 4096 };

static Client *find_or_add(ClientTable *table, ProcessTable *processes, const ClientReading *read,
                           const Reading *reading) {
    size_t at = ARRAY_LOWER_BOUND(&table->all, read->id);
    if (at < table->all.count && table->all.items[at].id == read->id)
        return &table->all.items[at];

    Client *client = ARRAY_INSERT(&table->all, at);
    client->id = read->id;
    client->owner = process_table_owner(processes, read, reading);
    /* Ids only count up, so this one was opened since the last walk, and with no queues. */
    client->has_baseline = table->ever_read && read->id > table->highest_id;
    client->read_ns = max_u64(table->read_ns, client->owner->counted_from_ns);
    client->owner->client_records++;
    return client;
}

static Amount measure(Client *client, const uint64_t *queues_ns, size_t count, uint64_t now_ns) {
    uint64_t growth_ns = UNREAD;
    if (client->has_baseline)
        growth_ns = queues_growth_ns(client->queues_ns.items, client->queues_ns.count, queues_ns,
                                     count, now_ns - client->read_ns);
    Amount gain = {0};
    if (growth_ns != UNREAD)
        gain = (Amount){growth_ns, client->read_ns, now_ns};
    else if (client->queues_ns.count == 0)
        for (size_t i = 0; i < count; i++)
            client->owner->gpu_before_ns += queues_ns[i];

    ARRAY_RESERVE(&client->queues_ns, count);
    if (count)
        memcpy(client->queues_ns.items, queues_ns, count * sizeof *queues_ns);
    client->queues_ns.count = count;
    client->has_baseline = true;
    client->was_busy = gain.value > 0;
    client->read_ns = now_ns;
    return gain;
}

/* Ids only count up, so under churn it is the oldest clients that keep their places. */
static void drop_missing(ClientTable *table, uint64_t now_ns) {
    size_t kept = 0;
    size_t missing = 0;
    for (size_t i = 0; i < table->all.count; i++) {
        Client *client = &table->all.items[i];
        bool may_return = !client->owner->gone && now_ns - client->seen_ns <= MISSING_CLIENT_NS;
        if (client->listed || (may_return && ++missing <= MOST_MISSING_CLIENTS)) {
            table->all.items[kept++] = *client;
        } else {
            client->owner->client_records--;
            ARRAY_FREE(&client->queues_ns);
        }
    }
    table->all.count = kept;
}

Amount client_table_read(ClientTable *table, ProcessTable *processes, const Reading *reading,
                         const Timeline *timeline) {
    uint64_t now_ns = timeline->now_ns;
    for (size_t i = 0; i < table->all.count; i++)
        table->all.items[i].listed = false;
    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        process->clients = 0;
        process->gpu_blind = process->gpu_unreadable = false;
    }
    table->incomplete = false;

    uint64_t highest_id = table->highest_id;
    Amount total = {0};
    if (table->ever_read && reading->clients.count == 0)
        total = (Amount){0, table->read_ns, now_ns};
    table->has_baseline |= reading->clients.count == 0;
    for (size_t i = 0; i < reading->clients.count; i++) {
        const ClientReading *read = &reading->clients.items[i];
        Client *client = find_or_add(table, processes, read, reading);
        highest_id = max_u64(highest_id, read->id);
        client->listed = true;
        client->seen_ns = now_ns;
        client->owner->clients++;

        Amount gain = {0};
        if (read->queues_read) {
            const uint64_t *queues_ns =
                read->queue_count ? reading->queues_ns.items + read->first_queue : NULL;
            gain = measure(client, queues_ns, read->queue_count, now_ns);
            table->has_baseline = true;
        } else if (client->was_busy && now_ns - client->read_ns < UNREADABLE_CLIENT_NS) {
            table->incomplete = true;
        }
        client->owner->gpu_blind |= !amount_is_measured(gain);
        client->owner->gpu_unreadable |= !read->queues_read;
        if (gain.value > 0)
            flow_add(&client->owner->flows[USE_GPU_NS], gain, timeline);
        amount_merge(&total, gain);
    }

    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        /* Whoever has no client that grew is known to have used nothing. */
        if (table->ever_read && !process->gpu_blind)
            flow_add(&process->flows[USE_GPU_NS], (Amount){0, timeline->window_ns, now_ns},
                     timeline);
        if (!process->identified && process->clients == 0)
            process_end(process, &reading->clocks);
    }
    drop_missing(table, now_ns);

    /* A client that was out of sight reaches back into time that the total already covers. */
    if (amount_is_measured(total)) {
        total.from_ns = max_u64(min_u64(total.from_ns, table->read_ns), table->total_until_ns);
        table->total_until_ns = now_ns;
    }
    table->highest_id = highest_id;
    table->ever_read = true;
    table->read_ns = now_ns;
    return total;
}

void client_table_finish(ClientTable *table) {
    for (size_t i = 0; i < table->all.count; i++)
        ARRAY_FREE(&table->all.items[i].queues_ns);
    ARRAY_FREE(&table->all);
}
