#include "tests/support/mac.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

constexpr int PATH_BYTES = 128;
constexpr int STATE_TICKS_PER_S = 24000000;

static const uint64_t FIRST_CLIENT_ID = UINT64_C(0x100001000);

static json_int_t to_nano(double units) {
    return llround(units * 1e9);
}

Mac *mac_create() {
    Mac *mac = scratch_keep(alloc_zeroed(1, sizeof *mac));
    mac->header = parse_quoted("{'format':'gpuproc-recording','version':1,'interval_s':1,"
                               "'simulated':true,'machine':{'model':'Made-up Mac','gpu_cores':10,"
                               "'gpu_freq_mhz':[400,800,1000,1600]}}");
    mac->now =
        json_pack("{sf sI sI s{} s{}}", "time", MAC_EPOCH_S, "awake_ns", to_nano(MAC_UPTIME_S),
                  "elapsed_ns", to_nano(MAC_UPTIME_S + 700), "clients", "processes");
    mac->written = json_object();
    mac->path = scratch_unique("recording.jsonl");
    mac_set(mac, "gpu_states", "{'OFF':5000,'P1':400,'P2':300,'P3':20,'P4':1}");
    mac_publish(mac, "gpu", 1234, 0);
    return mac;
}

/* Takes over `value`. */
static void put(Mac *mac, const char *path, json_t *value) {
    json_t *parent = mac->now;
    size_t length = strcspn(path, ".");
    for (; path[length]; path += length + 1, length = strcspn(path, ".")) {
        if (!json_object_getn(parent, path, length))
            json_object_setn_new(parent, path, length, json_object());
        parent = json_object_getn(parent, path, length);
    }
    if (json_is_null(value))
        json_object_del(parent, path);
    else
        json_object_set_new(parent, path, value);
}

void mac_set(Mac *mac, const char *path, const char *value_format, ...) {
    va_list arguments;
    va_start(arguments, value_format);
    put(mac, path, json_deep_copy(parse_quoted(scratch_vformat(value_format, arguments))));
    va_end(arguments);
}

void mac_add(Mac *mac, int64_t amount, const char *path_format, ...) {
    char path[PATH_BYTES];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    json_t *counter = find_at(mac->now, path);
    if (counter)
        json_integer_set(counter, json_integer_value(counter) + amount);
    else
        put(mac, path, json_integer(amount));
}

void mac_start_process(Mac *mac, int pid, const char *name) {
    double start_s = mac_time_s(mac) + (mac->file ? 0.001 : -3600);
    put(mac, scratch_format("processes.%d", pid),
        json_pack("{sI ss si sf si si si si si si}", "id", (json_int_t)++mac->serial, "name", name,
                  "ppid", 1, "start_time", start_s, "cpu_user_ns", 0, "cpu_system_ns", 0,
                  "cpu_energy_nj", 0, "memory_bytes", 64 << 20, "resident_bytes", 80 << 20,
                  "threads", 3));
}

uint64_t mac_connect(Mac *mac, int pid) {
    uint64_t client = FIRST_CLIENT_ID + ++mac->serial;
    const char *name = text_at(mac->now, scratch_format("processes.%d.name", pid));
    put(mac, scratch_format("clients.%" PRIu64, client),
        json_pack("{si ss s[i]}", "pid", pid, "name", name, "queues_ns", 0));
    return client;
}

uint64_t mac_spawn(Mac *mac, int pid, const char *name) {
    mac_start_process(mac, pid, name);
    return mac_connect(mac, pid);
}

void mac_join_app(Mac *mac, int pid, int app_id, const char *app_name) {
    put(mac, scratch_format("processes.%d.app", pid), json_sprintf("%d", app_id));
    put(mac, scratch_format("apps.%d.name", app_id), json_string(app_name));
}

void mac_kill(Mac *mac, int pid) {
    put(mac, scratch_format("processes.%d", pid), json_null());
    json_t *clients = json_object_get(mac->now, "clients"), *client;
    const char *id;
    void *next;
    json_object_foreach_safe(clients, next, id, client) {
        if (json_integer_value(json_object_get(client, "pid")) == pid)
            json_object_del(clients, id);
    }
}

void mac_use_gpu(Mac *mac, uint64_t client, double seconds) {
    mac_add(mac, to_nano(seconds), "clients.%" PRIu64 ".queues_ns[0]", client);
}

void mac_use_cpu(Mac *mac, int pid, double seconds, double joules) {
    mac_add(mac, to_nano(seconds), "processes.%d.cpu_user_ns", pid);
    mac_add(mac, to_nano(joules), "processes.%d.cpu_energy_nj", pid);
}

void mac_set_queues(Mac *mac, uint64_t client, const char *seconds) {
    json_t *queues = json_deep_copy(parse_json(seconds));
    for (size_t i = 0; i < json_array_size(queues); i++)
        json_array_set_new(queues, i,
                           json_integer(to_nano(json_number_value(json_array_get(queues, i)))));
    put(mac, scratch_format("clients.%" PRIu64 ".queues_ns", client), queues);
}

void mac_publish(Mac *mac, const char *rail, double joules, double at_s) {
    char path[PATH_BYTES];
    mac_add(mac, to_nano(joules), "energy.%s.nj", rail);
    snprintf(path, sizeof path, "energy.%s.at_ns", rail);
    put(mac, path, json_integer(to_nano(MAC_UPTIME_S) + to_nano(at_s)));
}

static bool is_listed(Args list, const char *key) {
    for (; list && *list; list++)
        if (strcmp(*list, key) == 0)
            return true;
    return false;
}

/* Brings `written` up to `now` without the keys in `hidden`, and returns the merge patch that does
 * so, or nullptr if they are the same. */
static json_t *catch_up(json_t *written, json_t *now, Args hidden) {
    json_t *patch = nullptr, *value;
    const char *key;
    void *next;
    json_object_foreach_safe(written, next, key, value) {
        if (json_object_get(now, key) && !is_listed(hidden, key))
            continue;
        patch = patch ? patch : json_object();
        json_object_set_new(patch, key, json_null());
        json_object_del(written, key);
    }
    json_object_foreach(now, key, value) {
        json_t *old = json_object_get(written, key), *change = nullptr;
        if (json_is_object(old) && json_is_object(value)) {
            change = catch_up(old, value, nullptr);
        } else if (!is_listed(hidden, key) && !json_equal(old, value)) {
            json_object_set_new(written, key, json_deep_copy(value));
            change = json_incref(value);
        }
        if (change) {
            patch = patch ? patch : json_object();
            json_object_set_new(patch, key, change);
        }
    }
    return patch;
}

static void write_line(Mac *mac, const json_t *line) {
    char *text = line ? json_dumps(line, JSON_COMPACT) : nullptr;
    fprintf(mac->file, "%s\n", text ? text : "{}");
    free(text);
}

static void write_reading(Mac *mac, Args failing) {
    if (!mac->file) {
        mac->file = fopen(mac->path, "w");
        REQUIRE(mac->file, "%s: %s", mac->path, strerror(errno));
        write_line(mac, mac->header);
    }
    json_t *patch = catch_up(mac->written, mac->now, failing);
    write_line(mac, patch);
    json_decref(patch);
}

void mac_baseline(Mac *mac) {
    write_reading(mac, nullptr);
}

void mac_read(Mac *mac, MacStep step) {
    double after_s = step.after_s > 0 ? step.after_s : 1;
    put(mac, "time", json_real(mac_time_s(mac) + after_s + step.asleep_s));
    put(mac, "tick", step.between_ticks ? json_false() : json_null());
    mac_add(mac, to_nano(after_s), "awake_ns");
    mac_add(mac, to_nano(after_s) + to_nano(step.asleep_s), "elapsed_ns");
    if (!step.gpu_silent && find_at(mac->now, "energy.gpu"))
        mac_publish(mac, "gpu", step.gpu_j, mac_awake_s(mac));
    if (json_object_get(mac->now, "gpu_states")) {
        double ticks = after_s * STATE_TICKS_PER_S;
        mac_add(mac, llround(ticks * step.gpu_busy), "gpu_states.P%d",
                step.gpu_state ? step.gpu_state : 1);
        mac_add(mac, llround(ticks * (1 - step.gpu_busy)), "gpu_states.OFF");
    }
    write_reading(mac, step.failing);
}

double mac_time_s(const Mac *mac) {
    return number_at(mac->now, "time");
}

double mac_awake_s(const Mac *mac) {
    return (number_at(mac->now, "awake_ns") - MAC_UPTIME_S * 1e9) / 1e9;
}

const char *mac_recording(Mac *mac) {
    REQUIRE(mac->file && fflush(mac->file) == 0, "%s has no reading, or no room", mac->path);
    return mac->path;
}

TestDaemon *mac_replay(Mac *mac) {
    return test_daemon_replay(mac_recording(mac));
}
