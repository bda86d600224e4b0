/* Prints docs/metrics.md, from the metric table. */
#include <stdio.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "common/metrics.h"

static const struct {
    const MetricTable *table;
    const char *title, *introduction;
} sections[] = {
    {&system_metrics, "The machine",
     "In a snapshot's `system`, and for `get`, `watch`, `wait` and `history`."},
    {&process_metrics, "A process, in one window",
     "In a snapshot's `processes`, beside `pid`, `name`, `script` and `app`. `script` is the base\n"
     "name of the script, module or model file among the process's arguments; no other part of a\n"
     "command line is kept."},
    {&account_metrics, "A process, over a range",
     "In a summary's `processes`, beside the same names, `start_time`, and `end_time`, which is\n"
     "`null` while it lives."},
    {&lifetime_metrics, "A process, since it started", "From `process`, which reads them afresh."},
};

static const char preface[] =
    "# Metrics\n\n"
    "<!-- Made from common/metrics.def: build/client/metrics-page > docs/metrics.md -->\n\n"
    "A name ends in its unit. A *gauge* is true at one moment, a *rate* is a mean over a span, "
    "and\n"
    "a *counter* adds up. A *detail* metric is given only with `--detail`, and is not kept in the\n"
    "history. An unknown value is `null`, never 0, and the reply's `unavailable` gives the "
    "reason;\n"
    "`gpuprocctl doctor` tells what to do about it. The sources are those of macOS.\n";

int main() {
    fputs(preface, stdout);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        printf("\n## %s\n\n%s\n\n", sections[i].title, sections[i].introduction);
        puts(
            "| Metric | Unit | Kind | Source | Meaning | `null` when |\n|---|---|---|---|---|---|");
        for (int row = 0; row < sections[i].table->count; row++) {
            const Metric *metric = &sections[i].table->metrics[row];
            printf("| `%s` | %s | %s%s | %s | %s | %s |\n", metric->name,
                   metric_unit_name(metric->unit), metric_kind_name(metric->kind),
                   metric->flags & METRIC_DETAIL ? ", detail" : "", metric->source, metric->help,
                   metric->null_when);
        }
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
