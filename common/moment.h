/* Points in the past as people type them. */
#pragma once

/* Takes a duration before `now_s`, Unix seconds, an ISO 8601 time (local without a zone), or a
 * local clock time, which means the latest one not after `now_s`. All in Unix seconds.
 * Also "now", "2h ago", "2pm", "yesterday 22:00" and a date alone, which means its midnight.
 * A local time that the clocks skipped means the moment of the jump; with a date, one that came
 * twice means the first. */
bool moment_parse(const char *text, double now_s, double *moment_s);
