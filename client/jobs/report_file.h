/* Where `run --output` goes. A file is replaced whole each time; a stream takes only the last. */
#pragma once

#include <stdio.h>

#include "common/problem.h"

/* A zeroed one is nowhere. */
typedef struct {
    char *path; /* of a file, past any symbolic link */
    FILE *stream;
} ReportFile;

typedef void ReportPrint(FILE *out, const void *context);

/* Fails if it could not be written. It changes no file. "-" is stdout. */
bool report_file_open(ReportFile *file, const char *path, Problem *problem);
/* On failure the file stays as it was. */
bool report_file_write(const ReportFile *file, ReportPrint *print, const void *context,
                       Problem *problem);
void report_file_close(ReportFile *file);
