#include "daemon/methods/fresh.h"

static void answer(const Fresh *fresh) {
    const Feed *feed = fresh->service->engine->feed;
    if (feed->dump)
        call_reply(fresh->call, json_incref(feed->dump));
    else
        call_fail(fresh->call, ERROR_UNAVAILABLE,
                  "a machine file takes a live Mac that answers; the source is %s",
                  feed->source_name);
}

static bool run(Service *service, Call *call, const json_t *, Problem *) {
    fresh_wait(&(Fresh){.service = service, .call = call, .dump = true, .answer = answer});
    return true;
}

const Method dump_method = {"dump", "A machine file of this Mac, with nothing private in it",
                            NO_PARAMS, run};
