/* The files of the page, which the build puts into the program. */
#pragma once

typedef struct {
    const char *path, *type, *text;
} Asset;

/* Ends with a NULL path. */
extern const Asset assets[];
