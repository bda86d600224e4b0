#pragma once

#include "client/top/top.h"

/* Changes what the user chose; fetch_view then makes it so. Returns false to quit. */
bool keys_obey(Top *top, int press);
