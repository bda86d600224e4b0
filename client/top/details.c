#include "client/top/details.h"

#include "client/show/field.h"

void details_open(Details *details, const Row *row) {
    *details = (Details){.is_open = true, .of = *row};
}

void details_close(Details *details) {
    series_finish(&details->series);
    json_decref(details->account);
    json_decref(details->lifetime);
    *details = (Details){};
}

static double end_of(const json_t *account) {
    return fmin(field_number(account, "end_time"), (double)INFINITY);
}

/* A pid may have had several owners. A row of the present has no start time, and is the last. */
static json_t *find_account(const Row *row, const json_t *accounts) {
    json_t *found = nullptr;
    for (size_t i = 0; i < json_array_size(accounts); i++) {
        json_t *account = json_array_get(accounts, i);
        bool may_be =
            isnan(row->start_s) || fabs(field_number(account, "start_time") - row->start_s) <= 1;
        if (may_be && (!found || end_of(account) > end_of(found)))
            found = account;
    }
    return found;
}

static bool fetch_account(Top *top) {
    Details *details = &top->details;
    json_t *params = json_pack("{s:i,s:b,s:i}", "pid", details->of.pid, "all", true, "limit", 0);
    json_t *summary = session_call(top->session, "summary", params);
    if (!summary)
        return false;
    json_t *account = find_account(&details->of, json_object_get(summary, "processes"));
    if (replace_json(&details->account, json_incref(account))) {
        details->of.start_s = field_number(account, "start_time");
        details->of.end_s = field_number(account, "end_time");
    }
    json_decref(summary);
    return true;
}

static bool fetch_lifetime(Top *top) {
    Details *details = &top->details;
    replace_json(&details->lifetime, nullptr);
    if (!isnan(details->of.end_s))
        return true;
    json_t *params = json_pack("{s:i}", "pid", details->of.pid);
    details->lifetime = session_call(top->session, "process", params);
    if (!details->lifetime) /* A refusal has a code: the process has just gone, say. */
        return top->session->failure.code[0] != '\0';
    if (fabs(field_number(details->lifetime, "start_time") - details->of.start_s) > 1)
        replace_json(&details->lifetime, nullptr);
    return true;
}

bool details_fetch(Top *top) {
    Details *details = &top->details;
    SeriesSource source = {&process_metrics, 0, details->of.pid, details->of.name};
    for (int i = 0; i < top->layout.chart_count; i++)
        source.chosen |= METRIC_BIT(top->layout.charts[i].metric);
    return fetch_account(top) && fetch_lifetime(top) &&
           series_update(&details->series, top->session, &source, &top->timeline.grid,
                         top->timeline.held.newest_s);
}
