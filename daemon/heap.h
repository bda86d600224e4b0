/* The build picks the file for its platform's allocator. */
#pragma once

/* Has large blocks go back to the system when they are freed, so that one big reply does not stay
 * in the daemon's memory for good. */
void heap_keep_small();
