/* The first line of a recording. */
#pragma once

#include "daemon/recording/recording.h"

bool header_is_one(const json_t *line);
/* `line` has passed header_is_one. */
bool header_read(json_t *line, RecordingHeader *header, Problem *problem);
