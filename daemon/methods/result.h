/* Builds results. The setters return nothing, since running out of memory is fatal. */
#pragma once

#include "common/buffer.h"
#include "daemon/methods/method.h"

#define NOT_IN_RANGE "it was not measured in this range"

/* Null for NAN. */
void result_set(json_t *object, const char *key, MetricUnit unit, double value);
void result_set_metric(json_t *object, const Metric *metric, double value);
void result_set_count(json_t *object, const char *key, uint64_t count);
void result_set_seconds(json_t *object, const char *key, uint64_t duration_ns);
/* Null for nullptr and for empty text. */
void result_set_text(json_t *object, const char *key, const char *text);
/* A moment on the elapsed clock, or NO_TIME, as Unix seconds. */
json_t *result_moment(const Engine *engine, int64_t elapsed_ns);
void result_set_moment(json_t *object, const char *key, const Engine *engine, int64_t elapsed_ns);
void result_set_names(json_t *object, const char *name, const char *script, const char *app);

/* An object that says whether its figures are simulated. */
json_t *result_create(const Engine *engine);
/* Metric to reason, for the newest sample. */
json_t *result_unavailable(const Sample *sample, bool detail);
/* A part of a reading, as `status` and `events` name it. */
json_t *result_source_name(int part);
/* Rounded to what the history's floats hold. */
double result_round_stat(double value);

/* Encodes `head` with one more key, a list that is built a row at a time: as one tree, a long one
 * would take many times the memory of its text. Takes the references to `head` and to each row. */
typedef struct {
    Buffer *out;
    size_t rows;
    const char *closing;
} ResultList;

ResultList result_list_begin(Buffer *out, json_t *head, const char *key);
void result_list_add(ResultList *list, json_t *row);
/* The same for an object, whose keys need no escapes. */
ResultList result_map_begin(Buffer *out, json_t *head, const char *key);
void result_map_add(ResultList *list, const char *key, json_t *value);
void result_list_end(ResultList *list);
/* Ends the list, replies with all of it, and frees its buffer. */
void result_list_reply(ResultList *list, Call *call);
