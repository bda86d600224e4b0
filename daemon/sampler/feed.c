#include "daemon/sampler/feed.h"

void feed_wait(Feed *feed, FeedWait *wait) {
    *ARRAY_PUSH(&feed->queued) = wait;
    feed->kind->wake(feed);
}

void feed_wait_for_dump(Feed *feed, FeedWait *wait) {
    *ARRAY_PUSH(&feed->dumps) = wait;
    feed->kind->wake(feed);
}

void feed_cancel(Feed *feed, FeedWait *wait) {
    FeedWaits *lists[] = {&feed->queued, &feed->taken, &feed->dumps};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (lists[list]->items[i] == wait)
                ARRAY_REMOVE(lists[list], i, 1);
}

unsigned feed_take_waits(Feed *feed) {
    unsigned wants = 0;
    for (size_t i = 0; i < feed->queued.count; i++) {
        wants |= feed->queued.items[i]->wants;
        *ARRAY_PUSH(&feed->taken) = feed->queued.items[i];
    }
    feed->queued.count = 0;
    return wants;
}

/* One at a time, since an answer may cancel others. */
void feed_answer(FeedWaits *waits) {
    while (waits->count > 0) {
        FeedWait *wait = waits->items[0];
        ARRAY_REMOVE(waits, 0, 1);
        wait->answer(wait->context);
    }
}

void feed_deliver(Feed *feed) {
    feed->has_reading = true;
    feed->deliver(feed->context);
    feed_answer(&feed->taken);
}

void feed_finish(Feed *feed) {
    reading_finish(&feed->reading);
    ARRAY_FREE(&feed->queued);
    ARRAY_FREE(&feed->taken);
    ARRAY_FREE(&feed->dumps);
}
