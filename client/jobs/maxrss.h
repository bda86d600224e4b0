/* The unit of `ru_maxrss`, in which the systems differ. */
#pragma once

extern const long maxrss_unit_bytes;
