/* The files of the page. */
#pragma once

typedef struct {
    const char *path, *type, *text;
} Asset;

/* Ends with a nullptr path. */
extern const Asset assets[];
