#include "daemon/history/packing.h"

#include <math.h>
#include <string.h>

#include "common/units.h"

static_assert(SYSTEM_METRIC_COUNT <= 64, "a mask holds one bit for each metric");

constexpr int LONGEST_VARINT = 10;

/* An entry's fields, the most common first, so that its mask is usually one byte. */
enum {
    FIELD_USES = 0, /* all but the Neural Engine's */
    FIELD_SIZES = FIELD_USES + USE_ANE_NJ,
    FIELD_GPU_PEAK = FIELD_SIZES + SIZE_COUNT,
    FIELD_ANE,
    FIELD_COUNT,
};

static unsigned char *put_varint(unsigned char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (unsigned char)(value | 0x80);
    *at++ = (unsigned char)value;
    return at;
}

static inline uint64_t get_varint(const unsigned char **at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        unsigned char byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static unsigned char *put_float(unsigned char *at, double value) {
    float narrow = (float)value;
    memcpy(at, &narrow, sizeof narrow);
    return at + sizeof narrow;
}

static double get_float(const unsigned char **at) {
    float narrow;
    memcpy(&narrow, *at, sizeof narrow);
    *at += sizeof narrow;
    return narrow;
}

static uint64_t bit(int index) {
    return UINT64_C(1) << index;
}

static unsigned char *put_stats(unsigned char *at, const Stat *stats, double awake_s) {
    uint64_t known = 0;
    uint64_t nonzero = 0; /* on most Macs, a third of the metrics stay at zero */
    uint64_t varying = 0;
    uint64_t partial = 0;
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++) {
        const Stat *stat = &stats[metric];
        if (stat->weight_s == 0)
            continue;
        known |= bit(metric);
        nonzero |= stat_mean(stat) != 0 ? bit(metric) : 0;
        varying |= (float)stat->min != (float)stat->max ? bit(metric) : 0;
        partial |= fabs(stat->weight_s - awake_s) > 1e-6 * awake_s ? bit(metric) : 0;
    }
    at = put_varint(put_varint(put_varint(put_varint(at, known), nonzero), varying), partial);
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++) {
        if (nonzero & bit(metric))
            at = put_float(at, stat_mean(&stats[metric]));
        if (varying & bit(metric))
            at = put_float(put_float(at, stats[metric].min), stats[metric].max);
        if (partial & bit(metric))
            at = put_float(at, stats[metric].weight_s);
    }
    return at;
}

static void get_stats(const unsigned char **at, Stat *stats, double awake_s) {
    uint64_t known = get_varint(at);
    uint64_t nonzero = get_varint(at);
    uint64_t varying = get_varint(at);
    uint64_t partial = get_varint(at);
    for (; known; known &= known - 1) {
        int metric = __builtin_ctzll(known);
        Stat *stat = &stats[metric];
        double mean = nonzero & bit(metric) ? get_float(at) : 0;
        stat->min = varying & bit(metric) ? get_float(at) : mean;
        stat->max = varying & bit(metric) ? get_float(at) : mean;
        stat->weight_s = partial & bit(metric) ? get_float(at) : awake_s;
        stat->sum = mean * stat->weight_s;
    }
}

static unsigned char *put_totals(unsigned char *at, const SystemUse *system, uint64_t awake_ns) {
    uint64_t known = 0;
    uint64_t partial = 0;
    for (int total = 0; total < TOTAL_COUNT; total++) {
        if (system->measured_ns[total] || (total < STORED_TOTAL_COUNT && system->energies[total])) {
            known |= bit(total);
            partial |= system->measured_ns[total] != awake_ns ? bit(total) : 0;
        }
    }
    at = put_varint(put_varint(at, known), partial);
    for (int total = 0; total < TOTAL_COUNT; total++) {
        if (known & bit(total) && total < STORED_TOTAL_COUNT)
            at = put_varint(at, system->energies[total]);
        if (partial & bit(total))
            at = put_varint(at, system->measured_ns[total]);
    }
    return at;
}

static void get_totals(const unsigned char **at, SystemUse *system, uint64_t awake_ns) {
    uint64_t known = get_varint(at);
    uint64_t partial = get_varint(at);
    for (; known; known &= known - 1) {
        int total = __builtin_ctzll(known);
        if (total < STORED_TOTAL_COUNT)
            system->energies[total] = get_varint(at);
        system->measured_ns[total] = partial & bit(total) ? get_varint(at) : awake_ns;
    }
}

static uint64_t zigzag(int64_t value) {
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static int64_t unzigzag(uint64_t value) {
    return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

static unsigned char *put_entry(unsigned char *at, const Entry *entry, uint64_t last_serial) {
    uint64_t fields[FIELD_COUNT] = {[FIELD_GPU_PEAK] = entry->gpu_peak,
                                    [FIELD_ANE] = entry->uses[USE_ANE_NJ]};
    for (int use = 0; use < USE_ANE_NJ; use++)
        fields[FIELD_USES + use] = entry->uses[use];
    for (int size = 0; size < SIZE_COUNT; size++)
        fields[FIELD_SIZES + size] = zigzag(entry->sizes[size]);

    uint64_t mask = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        mask |= fields[field] ? bit(field) : 0;
    at = put_varint(put_varint(at, (entry->serial - last_serial) << ENTRY_FLAG_BITS | entry->flags),
                    mask);
    for (int field = 0; field < FIELD_COUNT; field++)
        if (fields[field])
            at = put_varint(at, fields[field]);
    return at;
}

bool unpack_entry(Unpacker *unpacker, Entry *entry) {
    const unsigned char *at = unpacker->at;
    if (at == unpacker->end)
        return false;
    uint64_t head = get_varint(&at);
    entry->serial = unpacker->serial += head >> ENTRY_FLAG_BITS;
    entry->flags = (unsigned)(head & (bit(ENTRY_FLAG_BITS) - 1));
    uint64_t mask = get_varint(&at);
    for (int use = 0; use < USE_ANE_NJ; use++)
        entry->uses[use] = mask & bit(FIELD_USES + use) ? get_varint(&at) : 0;
    for (int size = 0; size < SIZE_COUNT; size++)
        entry->sizes[size] = mask & bit(FIELD_SIZES + size) ? unzigzag(get_varint(&at)) : 0;
    entry->gpu_peak = mask & bit(FIELD_GPU_PEAK) ? get_varint(&at) : 0;
    entry->uses[USE_ANE_NJ] = mask & bit(FIELD_ANE) ? get_varint(&at) : 0;
    unpacker->at = at;
    return true;
}

void slice_pack(const Slice *slice, uint64_t awake_ns, Buffer *out) {
    ARRAY_RESERVE(out, sizeof slice->system +
                           (slice->entries.count + 1) * (FIELD_COUNT + 2) * LONGEST_VARINT);
    unsigned char *start = (unsigned char *)out->items;
    unsigned char *at = put_stats(start, slice->system.stats, from_nano(awake_ns));
    at = put_totals(at, &slice->system, awake_ns);
    for (size_t i = 0; i < slice->entries.count; i++)
        at = put_entry(at, &slice->entries.items[i], i ? slice->entries.items[i - 1].serial : 0);
    out->count = (size_t)(at - start);
}

Unpacker unpack_system(SystemUse *system, uint64_t awake_ns, const char *bytes, size_t size) {
    memset(system, 0, sizeof *system);
    if (size == 0)
        return (Unpacker){};
    const unsigned char *at = (const unsigned char *)bytes;
    get_stats(&at, system->stats, from_nano(awake_ns));
    get_totals(&at, system, awake_ns);
    return (Unpacker){at, (const unsigned char *)bytes + size, 0};
}

void slice_unpack(Slice *slice, uint64_t awake_ns, const char *bytes, size_t size) {
    Unpacker unpacker = unpack_system(&slice->system, awake_ns, bytes, size);
    slice->entries.count = 0;
    for (Entry entry; unpack_entry(&unpacker, &entry);) {
        ARRAY_RESERVE(&slice->entries, slice->entries.count + 1);
        slice->entries.items[slice->entries.count++] = entry;
    }
}
