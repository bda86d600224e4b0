/* Reads parameters. Each function leaves its result alone if the parameter is absent or null. */
#pragma once

#include "daemon/methods/method.h"

/* nullptr if it is absent or null. */
const json_t *param_value(const json_t *params, const Param *param);
/* Names the parameter and its value: `since: "yesterdy" is not <expected>`. Returns false. */
bool param_refuse(const Param *param, const json_t *value, const char *expected, Problem *problem);
/* `unknown <what> "<typed>"`, with the suggestion unless that is nullptr. Returns false. */
bool problem_unknown(Problem *problem, const char *what, const char *typed, const char *suggestion);

/* A value that is not a list stands for a list of one, and nullptr for an empty one. */
size_t value_item_count(const json_t *value);
const json_t *value_item(const json_t *value, size_t index);
/* From 0 to INT32_MAX, also written as 5.0 or "5". */
bool value_count(const json_t *value, size_t *count);

bool param_flag(const json_t *params, const Param *param, bool *flag, Problem *problem);
bool param_count(const json_t *params, const Param *param, size_t *count, Problem *problem);
/* Not empty, and without the blanks at its ends. */
bool param_text(const json_t *params, const Param *param, char *text, size_t text_bytes,
                Problem *problem);
/* `choices` ends with nullptr. */
bool param_choice(const json_t *params, const Param *param, const char *const *choices, int *index,
                  Problem *problem);
/* Above 0 and up to a year: seconds, or text such as "1h30m". */
bool param_duration(const json_t *params, const Param *param, uint64_t *duration_ns,
                    Problem *problem);
/* One, or a list that is not empty. */
bool param_pids(const json_t *params, const Param *param, int32_t *pids, size_t most, size_t *count,
                Problem *problem);
