#pragma once

/* Takes a new file descriptor, or -1. Returns one for the same file that no child inherits, and
 * that is not taken for stdin, stdout or stderr where the caller closed those. */
int descriptor_keep_private(int fd);
