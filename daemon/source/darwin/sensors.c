#include "daemon/source/darwin/sensors.h"

#include <math.h>

/* A sensor that is powered down gives a placeholder, seen from -4 to 8.4. */
constexpr double COLDEST_C = 15.0;
constexpr double HOTTEST_C = 150.0;
/* On some chips, a sleeping cluster's sensors give exactly this instead. */
constexpr double SLEEPING_CORE_C = 40.0;
/* It follows the die's hottest sensor, so on a cool Mac it repeats that placeholder. */
#define DIE_KEY "TCMb"

constexpr int MOST_FANS = 10;

typedef struct {
    SystemMetric metric;
    /* False if keys may have been missed. Finding none is a success. */
    bool (*find)(Smc *smc, SmcKeys *keys);
    /* Returns NAN if no value is believable. */
    double (*combine)(const SmcKeys *keys, const double *values);
    const char *absent;
    const char *implausible;
} SensorKind;

static bool find_one(Smc *smc, const char *name, SmcKeys *keys) {
    SmcKey key;
    SmcStatus status = smc_find(smc, name, &key);
    if (status == SMC_OK)
        *ARRAY_PUSH(keys) = key;
    return status != SMC_FAILED;
}

/* Keys of other types under these prefixes are not die sensors: Tp0P is an Intel Mac's supply. */
static bool find_die_sensors(Smc *smc, const char *prefix, SmcKeys *keys) {
    bool complete = smc_find_all(smc, prefix, keys);
    for (size_t i = keys->count; i-- > 0;)
        if (keys->items[i].type != smc_code("flt "))
            ARRAY_REMOVE(keys, i, 1);
    return complete;
}

static bool find_gpu_sensors(Smc *smc, SmcKeys *keys) {
    return find_die_sensors(smc, "Tg", keys);
}

/* The controller's own figure is one read in place of a hundred. The few sensors of the efficiency
 * cores stand behind it, since those are awake when the rest sleep. */
static bool find_cpu_sensors(Smc *smc, SmcKeys *keys) {
    if (!find_one(smc, DIE_KEY, keys))
        return false;
    bool has_die_key = keys->count > 0;
    if (!find_die_sensors(smc, "Te", keys))
        return false;
    return (has_die_key && keys->count > 1) || find_die_sensors(smc, "Tp", keys);
}

static bool find_system_power(Smc *smc, SmcKeys *keys) {
    return find_one(smc, "PSTR", keys);
}

static bool find_fans(Smc *smc, SmcKeys *keys) {
    for (size_t fan = 0; fan < MOST_FANS && keys->count == fan; fan++)
        if (!find_one(smc, (char[]){'F', (char)('0' + fan), 'A', 'c', '\0'}, keys))
            return false;
    return true;
}

static bool is_live_temperature(const SmcKey *key, double value) {
    bool may_sleep = (key->name & 0xffff0000) == smc_code("Tp") || key->name == smc_code(DIE_KEY);
    return value >= COLDEST_C && value <= HOTTEST_C && !(may_sleep && value == SLEEPING_CORE_C);
}

static double mean_temperature(const SmcKeys *keys, const double *values) {
    double sum = 0;
    int live = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (is_live_temperature(&keys->items[i], values[i])) {
            sum += values[i];
            live++;
        }
    }
    return live ? sum / live : NAN;
}

/* A Mac that runs this draws something. */
static double system_power(const SmcKeys *keys, const double *values) {
    return keys->count == 1 && values[0] > 0 && values[0] < 5000 ? values[0] : NAN;
}

static double fastest_fan(const SmcKeys *keys, const double *values) {
    double fastest = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (!(values[i] >= 0 && values[i] < 30000))
            return NAN;
        fastest = fmax(fastest, values[i]);
    }
    return fastest;
}

static const SensorKind kinds[SENSOR_KINDS] = {
    {SYSTEM_GPU_TEMP, find_gpu_sensors, mean_temperature, "the SMC has no GPU temperature sensor",
     "every GPU temperature sensor is powered down"},
    {SYSTEM_CPU_TEMP, find_cpu_sensors, mean_temperature, "the SMC has no CPU die sensor",
     "every CPU temperature sensor is powered down"},
    {SYSTEM_SYSTEM_POWER, find_system_power, system_power, "the SMC does not report system power",
     "the SMC gives no believable system power"},
    {SYSTEM_FAN, find_fans, fastest_fan, "this Mac has no fan",
     "the SMC gives no believable fan speed"},
};

static bool is_connected(Sensors *sensors, uint64_t now_ns) {
    return sensors->smc.connection ||
           (retry_due(&sensors->retry, now_ns) &&
            retry_note(&sensors->retry, smc_open(&sensors->smc), now_ns));
}

/* Returns the reason for a failure, or nullptr. */
static const char *read_kind(Smc *smc, const SensorKind *kind, SensorKeys *found, uint64_t now_ns,
                             double *value) {
    static const char no_answer[] = "the SMC did not answer";
    SmcKeys *keys = &found->keys;
    if (keys->count == 0 && retry_due(&found->retry, now_ns)) {
        found->search_failed = !kind->find(smc, keys);
        if (found->search_failed)
            keys->count = 0;
        retry_note(&found->retry, keys->count > 0, now_ns);
    }
    if (keys->count == 0)
        return found->search_failed ? no_answer : kind->absent;

    double *values = alloc_zeroed(keys->count, sizeof *values);
    bool answered = true;
    SmcKeys read = {.items = keys->items};
    for (bool settled = false; read.count < keys->count && answered && !settled; read.count++) {
        const SmcKey *key = &keys->items[read.count];
        answered = smc_read(smc, key, &values[read.count]) != SMC_FAILED;
        settled = key->name == smc_code(DIE_KEY) && is_live_temperature(key, values[read.count]);
    }
    *value = kind->combine(&read, values);
    free(values);
    if (!answered)
        return no_answer;
    return isnan(*value) ? kind->implausible : nullptr;
}

void sensors_read(Sensors *sensors, Reading *reading) {
    uint64_t now_ns = reading->clocks.awake_ns;
    bool connected = true;
    for (size_t i = 0; i < SENSOR_KINDS; i++) {
        double value = NAN;
        connected = connected && is_connected(sensors, now_ns);
        const char *failure =
            connected ? read_kind(&sensors->smc, &kinds[i], &sensors->found[i], now_ns, &value)
                      : "the SMC could not be opened; a virtual Mac has none";
        if (failure)
            reading_fail(reading, PART_GAUGE + (int)kinds[i].metric, "%s", failure);
        else
            reading_set_gauge(reading, kinds[i].metric, value);
    }
}

void sensors_finish(Sensors *sensors) {
    smc_close(&sensors->smc);
    for (size_t i = 0; i < SENSOR_KINDS; i++)
        ARRAY_FREE(&sensors->found[i].keys);
}
