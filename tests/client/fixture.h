/* What the client's tests share. */
#pragma once

#include "client/show/terminal.h"
#include "tests/support/support.h"

/* Ten seconds in which python (pid 42, train.py, of Terminal) uses 60% of the GPU and half a core,
 * and llama-server (pid 43), which maps 40 GiB, 20% of the GPU. The GPU draws 20 W. */
Mac *fixture_mac();

/* A UTF-8 terminal whose output screen_text returns. With 0 columns it is a pipe. */
Terminal screen_open(int columns);
const char *screen_text(Terminal *screen);
int widest_line(const char *text);
/* The first line that holds `part`, with each run of spaces made one. */
const char *line_with(const char *text, const char *part);
size_t count_lines(const char *text);

/* Runs `script` in sh, in the scratch folder, with gpuprocctl as $0. */
Outcome run_shell(const char *script);

#define EXPECT_STATUS(outcome, wanted) \
    cr_expect_eq((outcome).status, (wanted), "status %d; stderr: %s", (outcome).status, \
                 (outcome).err)
