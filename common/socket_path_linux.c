#include "common/socket_path.h"

/* Not $XDG_RUNTIME_DIR, which cron, su and containers leave unset. */
const char SOCKET_FOLDER_IN_HOME[] = ".local/state/gpuproc";
