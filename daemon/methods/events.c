#include <strings.h>

#include "common/text.h"
#include "daemon/methods/params.h"
#include "daemon/methods/span.h"

constexpr int DEFAULT_LIMIT = 1000;

static const Param types_param = {"types", "Only events of this type, or of these"};
static const Param newest_param = {"limit", "Return only the newest so many; 0 means all"};

typedef struct {
    uint64_t elapsed_ns;
    size_t order; /* among those at one moment */
    EventType type;
    const Event *event; /* or, for a process: */
    const Identity *identity;
} Happening;

typedef struct {
    unsigned types; /* a bit for each that is wanted */
    ARRAY(Happening) list;
} Happenings;

static int compare_happenings(const void *left, const void *right) {
    const Happening *a = left;
    const Happening *b = right;
    int order = array_compare_keys(a, b);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void add(Happenings *all, const Span *span, int64_t elapsed_ns, Happening happening) {
    if (!span_holds(span, elapsed_ns) || !(all->types & 1U << happening.type))
        return;
    happening.elapsed_ns = (uint64_t)elapsed_ns;
    happening.order = all->list.count;
    *ARRAY_PUSH(&all->list) = happening;
}

static void gather(Happenings *all, const Engine *engine, const Span *span) {
    const History *history = &engine->history;
    int64_t watched_ns = (int64_t)history_watched_since_ns(&engine->meter);
    for (size_t i = 0; i < history->roster.all.count; i++) {
        const Identity *identity = &history->roster.all.items[i];
        if (identity->pid == NO_PID)
            continue;
        if (identity->start_elapsed_ns > watched_ns)
            add(all, span, identity->start_elapsed_ns,
                (Happening){.type = EVENT_PROCESS_START, .identity = identity});
        add(all, span, identity->end_elapsed_ns,
            (Happening){.type = EVENT_PROCESS_EXIT, .identity = identity});
    }
    for (size_t i = 0; i < history->events.all.count; i++) {
        const Event *event = &history->events.all.items[i];
        add(all, span, (int64_t)event->elapsed_ns,
            (Happening){.type = event->type, .event = event});
    }
    ARRAY_SORT(&all->list, compare_happenings);
}

static json_t *happening_json(const Happening *happening, const Engine *engine) {
    json_t *object = json_object();
    result_set_moment(object, "time", engine, (int64_t)happening->elapsed_ns);
    result_set_text(object, "type", event_type_name(happening->type));
    const Identity *identity = happening->identity;
    const Event *event = happening->event;
    if (identity) {
        result_set_count(object, "pid", (uint64_t)identity->pid);
        result_set_names(object, identity_name(identity), identity_script(identity),
                         identity_app(identity));
    } else if (event->type == EVENT_SLEEP) {
        result_set(object, "duration_s", UNIT_SECONDS, event->value);
    } else if (event->type == EVENT_ON_BATTERY || event->type == EVENT_ON_MAINS) {
        result_set_metric(object, &system_metrics.metrics[SYSTEM_BATTERY], event->value);
    } else if (event->type == EVENT_SOURCE_FAILED || event->type == EVENT_SOURCE_RECOVERED) {
        json_object_set_new(object, "source", result_source_name(event->part));
        if (event->reason)
            result_set_text(object, "reason", event->reason);
    }
    return object;
}

/* A bit for each type. */
static bool parse_types(const json_t *params, unsigned *types, Problem *problem) {
    const json_t *value = param_value(params, &types_param);
    *types = value ? 0 : ~0U;
    for (size_t i = 0; i < value_item_count(value); i++) {
        const json_t *name = value_item(value, i);
        if (!json_is_string(name))
            return param_refuse(&types_param, name, "a type of event", problem);
        Suggestion suggestion = {.typed = json_string_value(name)};
        EventType type = 0;
        while (type < EVENT_TYPE_COUNT && strcasecmp(suggestion.typed, event_type_name(type)) != 0)
            text_suggest(&suggestion, event_type_name(type++));
        if (type == EVENT_TYPE_COUNT) {
            problem_unknown(problem, "type", suggestion.typed, suggestion.best);
            return problem_set(problem, "types: %s", problem->text);
        }
        *types |= 1U << type;
    }
    return true;
}

static bool answer(const Engine *engine, const Span *span, Call *call, const json_t *params,
                   Problem *problem) {
    size_t limit = DEFAULT_LIMIT;
    Happenings all = {};
    if (!param_count(params, &newest_param, &limit, problem) ||
        !parse_types(params, &all.types, problem))
        return false;

    gather(&all, engine, span);
    size_t omitted = limit && limit < all.list.count ? all.list.count - limit : 0;
    json_t *head = result_create(engine);
    result_set_count(head, "omitted", omitted);
    Buffer out = {};
    ResultList list = result_list_begin(&out, head, "events");
    for (size_t i = omitted; i < all.list.count; i++)
        result_list_add(&list, happening_json(&all.list.items[i], engine));
    ARRAY_FREE(&all.list);
    result_list_reply(&list, call);
    return true;
}

static bool run(Service *service, Call *call, const json_t *params, Problem *problem) {
    return span_run(answer, service->engine, call, params, problem);
}

const Method events_method = {"events",
                              "Starts, exits, throttling, sleep and the like, oldest first",
                              PARAMS(&since_param, &until_param, &types_param, &newest_param), run};
