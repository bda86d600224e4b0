#include "tests/simmac/control.h"

#include <string.h>

#include "common/units.h"
#include "tests/simmac/simmac.h"

static const char *text(const json_t *command, const char *key) {
    return json_string_value(json_object_get(command, key));
}

static uint64_t count(const json_t *command, const char *key, uint64_t absent) {
    const json_t *value = json_object_get(command, key);
    return value ? (uint64_t)json_integer_value(value) : absent;
}

static bool check_call(const char *call, Problem *problem) {
    size_t length = call ? strcspn(call, ":") : 0;
    for (size_t i = 0; call && simmac_call_name(i); i++)
        if (strlen(simmac_call_name(i)) == length && memcmp(simmac_call_name(i), call, length) == 0)
            return true;
    return !call || problem_set(problem, "%s is not a simulated call", call);
}

bool control_apply(const json_t *command, Problem *problem) {
    static const char *const call_keys[] = {"fail", "block", "restore", "uses"};
    for (size_t i = 0; i < COUNT_OF(call_keys); i++)
        if (!check_call(text(command, call_keys[i]), problem))
            return false;
    if (json_is_true(json_object_get(command, "step")) && !simmac_step())
        return problem_set(problem, "the machine has no more frames");
    if (!simmac_apply(command, problem))
        return false;
    if (json_object_get(command, "restore"))
        simmac_restore(text(command, "restore"));
    if (text(command, "fail"))
        simmac_fail(text(command, "fail"), count(command, "after", 0),
                    count(command, "times", SIMMAC_FOREVER));
    if (text(command, "block"))
        simmac_block(text(command, "block"));
    if (text(command, "refuse_group"))
        simmac_refuse_group(text(command, "refuse_group"), true);
    if (text(command, "allow_group"))
        simmac_refuse_group(text(command, "allow_group"), false);
    if (json_object_get(command, "end_walk_after"))
        simmac_end_walk_after(count(command, "end_walk_after", 0));
    if (text(command, "uses"))
        simmac_uses(text(command, "uses")); /* A narrowed call is counted from now. */
    return true;
}

json_t *control_report(const json_t *command) {
    const char *call = text(command, "uses");
    return json_pack("{sfsisIsoso*}", "awake_s", from_nano(simmac_awake_ns()), "blocked",
                     simmac_blocked_threads(), "held", (json_int_t)simmac_leaks(), "calls",
                     simmac_take_calls(), "uses",
                     call ? json_integer((json_int_t)simmac_uses(call)) : nullptr);
}
