#include "daemon/source/darwin/system.h"

#include <errno.h>
#include <mach/mach_time.h>
#include <sys/sysctl.h>

#include "common/text.h"
#include "common/units.h"

bool system_integer(const char *name, uint64_t *value) {
    uint64_t found = 0; /* Every Mac is little-endian, so 32 bits land in the low half. */
    size_t size = sizeof found;
    if (sysctlbyname(name, &found, &size, nullptr, 0) != 0 ||
        (size != sizeof(uint32_t) && size != sizeof(uint64_t)))
        return false;
    *value = found;
    return true;
}

bool system_text(const char *name, char *text, size_t text_bytes) {
    char found[256];
    size_t size = sizeof found;
    bool read = sysctlbyname(name, found, &size, nullptr, 0) == 0;
    text_copy(text, text_bytes, read ? found : "", read ? size : 0);
    return read;
}

int system_darwin_version() {
    char release[LABEL_BYTES];
    system_text("kern.osrelease", release, sizeof release);
    return (int)strtol(release, nullptr, 10);
}

bool system_counts_energy(bool *counted) {
    uint64_t flag = 0;
    bool settled = system_integer("kern.pervasive_energy", &flag) || errno == ENOENT;
    *counted |= flag != 0;
    return settled;
}

/* Its `ticks` is 0 if the unit cannot be read. */
static Timebase timebase_find() {
    mach_timebase_info_data_t info = {};
    if (mach_timebase_info(&info) == KERN_SUCCESS && info.numer != info.denom)
        return (Timebase){info.numer, info.denom};
    /* Rosetta says 1/1 as an Intel Mac does, while the kernel's times stay in native ticks. */
    Timebase timebase = {.ns = NS_PER_S};
    system_integer("hw.tbfrequency", &timebase.ticks);
    return timebase;
}

uint64_t timebase_ns(Timebase *timebase, uint64_t ticks) {
    if (!timebase->ticks)
        *timebase = timebase_find();
    if (ticks == UNREAD || !timebase->ticks || !timebase->ns)
        return UNREAD;
    uint64_t whole = ticks / timebase->ticks;
    if (whole >= INT64_MAX / timebase->ns)
        return UNREAD;
    return whole * timebase->ns + ticks % timebase->ticks * timebase->ns / timebase->ticks;
}
