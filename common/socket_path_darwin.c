#include "common/socket_path.h"

/* Not $TMPDIR, which differs between launchers, and from which macOS sweeps live sockets. */
const char SOCKET_FOLDER_IN_HOME[] = "Library/Application Support/gpuproc";
