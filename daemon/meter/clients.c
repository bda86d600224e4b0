#include "daemon/meter/clients.h"

#include <string.h>

#include "common/units.h"
#include "daemon/meter/queues.h"

/* For this long a client that is missing from a walk, which can end early without an error, may
 * come back, and a busy one that cannot be read holds up the sharing of energy. */
constexpr uint64_t PATIENCE_NS = 300 * NS_PER_S;

constexpr int MOST_MISSING_CLIENTS = 4096;
constexpr int DOUBTED_WALKS = 3;

static Client *find(const ClientTable *table, uint64_t id) {
    size_t at = ARRAY_LOWER_BOUND(&table->all, id);
    return at < table->all.count && table->all.items[at].id == id ? &table->all.items[at] : nullptr;
}

static void set_owner(Client *client, Process *owner) {
    if (client->owner)
        client->owner->client_records--;
    client->owner = owner;
    client->owner_guessed = !owner->listed;
    owner->client_records++;
}

/* The first good read of the pid tells whether the guess was right. */
static void confirm_owner(Client *client, const ProcessTable *processes, int32_t pid) {
    Process *holder = process_table_holder(processes, pid);
    if (!holder || !holder->listed)
        return;
    if (holder->start_elapsed_ns <= (int64_t)client->first_elapsed_ns)
        set_owner(client, holder);
    client->owner_guessed = false;
}

static void note_listed(Client *client, uint64_t now_ns) {
    client->listed = true;
    client->seen_ns = now_ns;
    client->owner->clients++;
}

static void add(ClientTable *table, ProcessTable *processes, const ClientReading *read,
                const Reading *reading) {
    size_t at = ARRAY_LOWER_BOUND(&table->all, read->id);
    Client *client = ARRAY_INSERT(&table->all, at);
    client->id = read->id;
    client->first_elapsed_ns = reading->clocks.elapsed_ns;
    set_owner(client, process_table_owner(processes, read, reading));
    /* Ids only count up, so this one was opened since the last walk, and with no queues. */
    client->has_baseline = table->ever_read && read->id > table->highest_id;
    client->read_ns = max_u64(table->read_ns, client->owner->counted_from_ns);
    note_listed(client, reading->clocks.awake_ns);
}

/* The known ones first: whether a process still has any tells whose a new one is. */
static void list_clients(ClientTable *table, ProcessTable *processes, const Reading *reading) {
    for (size_t i = 0; i < table->all.count; i++)
        table->all.items[i].listed = false;
    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        process->clients = 0;
        process->gpu_blind = process->gpu_unreadable = false;
    }
    const ClientReading *reads = reading->clients.items;
    for (size_t i = 0; i < reading->clients.count; i++) {
        Client *client = find(table, reads[i].id);
        if (client && client->owner_guessed)
            confirm_owner(client, processes, reads[i].pid);
        if (client)
            note_listed(client, reading->clocks.awake_ns);
    }
    for (size_t i = 0; i < reading->clients.count; i++)
        if (!find(table, reads[i].id))
            add(table, processes, &reads[i], reading);
    if (table->all.count > 0)
        table->highest_id = max_u64(table->highest_id, table->all.items[table->all.count - 1].id);
}

/* Queues that run side by side also gain more than the span, but they gain at every read. */
static void note_buffer(Client *client, Amount gain) {
    Process *owner = client->owner;
    uint64_t span_ns = gain.until_ns - gain.from_ns;
    bool was_steady = client->gained_much;
    client->gained_much = gain.value > span_ns / 2;
    if (client->gained_much)
        owner->buffer_end_ns = gain.until_ns;
    if (gain.value > span_ns && (!was_steady || process_runs_long_buffers(owner, gain.from_ns)))
        owner->buffer_due_ns = max_u64(owner->buffer_due_ns, gain.until_ns + 2 * gain.value);
}

static Amount measure(Client *client, const uint64_t *queues_ns, size_t count, uint64_t now_ns) {
    uint64_t growth_ns = UNREAD;
    if (client->has_baseline)
        growth_ns = queues_growth_ns(client->queues_ns.items, client->queues_ns.count, queues_ns,
                                     count, now_ns - client->read_ns);
    Amount gain = {};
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
    note_buffer(client, gain);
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
        bool may_return = !client->owner->gone && now_ns - client->seen_ns <= PATIENCE_NS;
        if (client->listed || (may_return && ++missing <= MOST_MISSING_CLIENTS)) {
            table->all.items[kept++] = *client;
        } else {
            client->owner->client_records--;
            ARRAY_FREE(&client->queues_ns);
        }
    }
    table->all.count = kept;
}

/* Returns what it gained. */
static Amount read_client(ClientTable *table, const ClientReading *read, const Reading *reading,
                          const Timeline *timeline) {
    Client *client = find(table, read->id);
    Amount gain = {};
    if (read->queues_read) {
        const uint64_t *queues_ns =
            read->queue_count ? reading->queues_ns.items + read->first_queue : nullptr;
        gain = measure(client, queues_ns, read->queue_count, timeline->now_ns);
        table->has_baseline = true;
    } else if (client->was_busy && client->owner->end_elapsed_ns == NO_TIME &&
               timeline->now_ns - client->read_ns < PATIENCE_NS) {
        table->incomplete = true;
    }
    client->owner->gpu_blind |= !amount_is_measured(gain);
    client->owner->gpu_unreadable |= !read->queues_read;
    if (gain.value > 0)
        flow_add(&client->owner->flows[USE_GPU_NS], gain, timeline);
    return gain;
}

/* A process seldom closes its last client and lives on, so for a few walks that is doubted. */
static bool doubt_missing(ClientTable *table) {
    bool doubted = false;
    for (size_t i = 0; i < table->all.count; i++) {
        Client *client = &table->all.items[i];
        client->walks_missed = client->listed ? 0 : client->walks_missed + 1;
        doubted |= !client->listed && client->walks_missed <= DOUBTED_WALKS && client->was_busy &&
                   client->owner->clients == 0 && client->owner->listed &&
                   !client->owner->reading.zombie;
    }
    return doubted;
}

Amount client_table_read(ClientTable *table, ProcessTable *processes, const Reading *reading,
                         const Timeline *timeline) {
    uint64_t now_ns = timeline->now_ns;
    list_clients(table, processes, reading);

    Amount total = {};
    if (table->ever_read && reading->clients.count == 0)
        total = (Amount){0, table->read_ns, now_ns};
    table->has_baseline |= reading->clients.count == 0;
    table->incomplete = false;
    for (size_t i = 0; i < reading->clients.count; i++)
        amount_merge(&total, read_client(table, &reading->clients.items[i], reading, timeline));

    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        /* Whoever has no client that grew is known to have used nothing. */
        if (table->ever_read && !process->gpu_blind)
            flow_add(&process->flows[USE_GPU_NS], (Amount){0, timeline->window_ns, now_ns},
                     timeline);
        if (!process->identified && process->clients == 0)
            process_end(process, &reading->clocks);
    }
    table->doubtful = doubt_missing(table);
    drop_missing(table, now_ns);

    /* A client that was out of sight reaches back into time that the total already covers. */
    if (amount_is_measured(total)) {
        total.from_ns = max_u64(min_u64(total.from_ns, table->read_ns), table->total_until_ns);
        table->total_until_ns = now_ns;
    }
    table->ever_read = true;
    table->read_ns = now_ns;
    return total;
}

void client_table_finish(ClientTable *table) {
    for (size_t i = 0; i < table->all.count; i++)
        ARRAY_FREE(&table->all.items[i].queues_ns);
    ARRAY_FREE(&table->all);
}
