#include "tests/simmac/mac/calls.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "tests/simmac/mac/machine.h"
#include "tests/simmac/quoted_json.h"
#include "tests/simmac/simmac.h"

static const struct {
    const char *name;
    CallKind kind;
} call_table[] = {
#define CALL(name, kind) {#name, KIND_##kind},
#include "tests/simmac/mac/calls.def"
#undef CALL
};

typedef struct {
    Call call;
    char subject[128]; /* empty for every use of the call */
    uint64_t uses, passes_left, failures_left;
    bool blocked;
    json_t *frame; /* to apply once `uses` reaches `frame_at_use` */
    uint64_t frame_at_use;
} Rule;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t restored;
    ARRAY(Rule) rules;
    int blocked_threads;
    uint64_t restores, failures;
    uint64_t uses[CALL_COUNT];
    json_int_t kinds[KIND_COUNT];
    json_t *samples;
} door = {.lock = PTHREAD_MUTEX_INITIALIZER, .restored = PTHREAD_COND_INITIALIZER};

int calls_lock() {
    return pthread_mutex_lock(&door.lock);
}

void calls_unlock(const int *unused) {
    pthread_mutex_unlock(&door.lock);
}

static Rule *rule_find(Call call, const char *subject) {
    for (size_t i = 0; i < door.rules.count; i++)
        if (door.rules.items[i].call == call && strcmp(door.rules.items[i].subject, subject) == 0)
            return &door.rules.items[i];
    return nullptr;
}

static Rule *rule_named(const char *name) {
    size_t length = strcspn(name, ":");
    const char *subject = name[length] ? name + length + 1 : "";
    for (Call call = 0; call < CALL_COUNT; call++) {
        if (strncmp(call_table[call].name, name, length) != 0 || call_table[call].name[length])
            continue;
        Rule *rule = rule_find(call, subject);
        if (!rule) {
            rule = ARRAY_PUSH(&door.rules);
            rule->call = call;
            snprintf(rule->subject, sizeof rule->subject, "%s", subject);
        }
        return rule;
    }
    misuse("%s is not a simulated call", name);
}

bool call_subject_fails(Call call, const char *subject) {
    Rule *rule;
    while ((rule = rule_find(call, subject)) && rule->blocked) {
        door.blocked_threads++;
        for (uint64_t seen = door.restores; seen == door.restores;)
            pthread_cond_wait(&door.restored, &door.lock);
    }
    if (!rule)
        return false;
    if (rule->uses++ == rule->frame_at_use && rule->frame) {
        machine_apply(rule->frame);
        json_decref(rule->frame);
        rule->frame = nullptr;
    }
    if (rule->passes_left) {
        rule->passes_left--;
        return false;
    }
    if (!rule->failures_left)
        return false;
    rule->failures_left--;
    door.failures++;
    return true;
}

bool call_fails(Call call, const char *subject) {
    door.uses[call]++;
    calls_count(call_table[call].kind);
    bool fails = call_subject_fails(call, "");
    return (subject && *subject && call_subject_fails(call, subject)) || fails;
}

bool call_fails_for(Call call, int64_t subject) {
    char text[24] = "";
    if (door.rules.count)
        snprintf(text, sizeof text, "%" PRId64, subject);
    return call_fails(call, text);
}

void calls_count(CallKind kind) {
    door.kinds[kind]++;
}

void calls_count_sample(const char *driver) {
    if (!door.samples)
        door.samples = json_object();
    json_int_t before = json_integer_value(json_object_get(door.samples, driver));
    json_object_set_new(door.samples, driver, json_integer(before + 1));
}

/* No thread counts as blocked until it has found that it still is. */
static void wake_blocked() {
    door.restores++;
    door.blocked_threads = 0;
    pthread_cond_broadcast(&door.restored);
}

void calls_reset() {
    for (size_t i = 0; i < door.rules.count; i++)
        json_decref(door.rules.items[i].frame);
    door.rules.count = 0;
    door.failures = 0;
    memset(door.uses, 0, sizeof door.uses);
    memset(door.kinds, 0, sizeof door.kinds);
    json_object_clear(door.samples);
    wake_blocked();
}

const char *simmac_call_name(size_t index) {
    return index < CALL_COUNT ? call_table[index].name : nullptr;
}

void simmac_fail(const char *call, uint64_t after, uint64_t times) {
    KERNEL_LOCKED;
    Rule *rule = rule_named(call);
    rule->passes_left = after;
    rule->failures_left = times;
}

void simmac_apply_before(const char *call, uint64_t after, const char *format, ...) {
    KERNEL_LOCKED;
    Rule *rule = rule_named(call);
    json_decref(rule->frame);
    va_list arguments;
    va_start(arguments, format);
    rule->frame = quoted_json(format, arguments);
    va_end(arguments);
    rule->frame_at_use = rule->uses + after;
}

void simmac_block(const char *call) {
    KERNEL_LOCKED;
    rule_named(call)->blocked = true;
}

void simmac_restore(const char *call) {
    KERNEL_LOCKED;
    const Rule *only = call ? rule_named(call) : nullptr;
    for (size_t i = 0; i < door.rules.count; i++) {
        Rule *rule = &door.rules.items[i];
        if (!only || rule == only) {
            rule->failures_left = 0;
            rule->blocked = false;
        }
    }
    wake_blocked();
}

int simmac_blocked_threads() {
    KERNEL_LOCKED;
    return door.blocked_threads;
}

uint64_t simmac_uses(const char *call) {
    KERNEL_LOCKED;
    const Rule *rule = rule_named(call);
    return *rule->subject ? rule->uses : door.uses[rule->call];
}

uint64_t simmac_failures() {
    KERNEL_LOCKED;
    return door.failures;
}

json_t *simmac_take_calls() {
    KERNEL_LOCKED;
    json_t *calls = json_pack("{sIsIsIso}", "registry", door.kinds[KIND_REGISTRY], "process",
                              door.kinds[KIND_PROCESS], "smc", door.kinds[KIND_SMC], "ioreport",
                              door.samples ? door.samples : json_object());
    door.samples = nullptr;
    memset(door.kinds, 0, sizeof door.kinds);
    return calls;
}
