/* A job as JSON. */
#pragma once

#include "daemon/methods/method.h"

/* Its name, state, span and totals. */
json_t *job_brief_json(const Engine *engine, const Job *job);
/* A summary whose totals are the job's own, with its phases and what else happened meanwhile. */
json_t *job_report_json(const Engine *engine, const Job *job);
