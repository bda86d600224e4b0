#include "daemon/methods/fresh.h"

typedef struct {
    Fresh fresh;
    FeedWait wait;
} Waiting;

static void on_answer(void *context) {
    Waiting *waiting = context;
    waiting->fresh.answer(&waiting->fresh);
    free(waiting);
}

static void on_abandon(void *context) {
    Waiting *waiting = context;
    feed_cancel(waiting->fresh.service->engine->feed, &waiting->wait);
    if (waiting->fresh.abandon)
        waiting->fresh.abandon(&waiting->fresh);
    free(waiting);
}

void fresh_wait(const Fresh *fresh) {
    Waiting *waiting = alloc_zeroed(1, sizeof *waiting);
    waiting->fresh = *fresh;
    waiting->wait = (FeedWait){fresh->wants, fresh->pid, on_answer, waiting};
    call_on_abandon(fresh->call, on_abandon, waiting);
    if (fresh->dump)
        feed_wait_for_dump(fresh->service->engine->feed, &waiting->wait);
    else
        feed_wait(fresh->service->engine->feed, &waiting->wait);
}
