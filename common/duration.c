#include "common/duration.h"

#include <ctype.h>
#include <stdckdint.h>
#include <string.h>

#include "common/alloc.h"
#include "common/text.h"
#include "common/units.h"

constexpr int MAX_TEXT_BYTES = 128;

static const struct {
    uint64_t ns;
    const char *names[6];
} UNITS[] = {
    {NS_PER_S * 604800, {"w", "wk", "wks", "week", "weeks"}},
    {NS_PER_S * 86400, {"d", "day", "days"}},
    {NS_PER_S * 3600, {"h", "hr", "hrs", "hour", "hours"}},
    {NS_PER_S * 60, {"m", "min", "mins", "minute", "minutes"}},
    {NS_PER_S, {"s", "sec", "secs", "second", "seconds"}},
    {NS_PER_MS, {"ms", "msec", "msecs", "millisecond", "milliseconds"}},
    {1000, {"us", "µs", "usec", "microsecond", "microseconds"}},
    {1, {"ns", "nsec", "nanosecond", "nanoseconds"}},
};

typedef struct {
    uint64_t whole;
    double fraction;
} Amount;

static bool is_digit(char character) {
    return isdigit((unsigned char)character);
}

/* Not strtod, which follows the locale and takes signs, exponents and "inf". */
static bool take_amount(const char **cursor, Amount *amount) {
    *amount = (Amount){};
    if (text_skip(cursor, "a ") || text_skip(cursor, "an ")) {
        amount->whole = 1;
        return true;
    }
    const char *at = *cursor;
    for (; is_digit(*at); at++)
        if (ckd_mul(&amount->whole, amount->whole, 10) ||
            ckd_add(&amount->whole, amount->whole, *at - '0'))
            return false;
    size_t decimals = *at == '.' || *at == ',' ? strspn(at + 1, "0123456789") : 0;
    if (*at == ',' && decimals == 3)
        return false; /* "1,500" is 1.5 to some and 1500 to others */
    for (size_t i = decimals; i > 0; i--)
        amount->fraction = (amount->fraction + (at[i] - '0')) / 10;
    at += decimals ? decimals + 1 : 0;
    bool found = at != *cursor;
    *cursor = at;
    return found;
}

/* Returns the unit's length in nanoseconds, or 0. */
static uint64_t take_unit(const char **cursor) {
    size_t length = strcspn(*cursor, "0123456789 ,.");
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        for (const char *const *name = UNITS[i].names; *name; name++)
            if (strlen(*name) == length && text_skip(cursor, *name))
                return UNITS[i].ns;
    return 0;
}

static bool add_amount(uint64_t *total_ns, Amount amount, uint64_t unit_ns) {
    /* Rounded without llround, for which every start of gpuprocctl would load libm. */
    uint64_t whole_ns, fraction_ns = ((uint64_t)(2 * amount.fraction * (double)unit_ns) + 1) / 2;
    return !ckd_mul(&whole_ns, amount.whole, unit_ns) && !ckd_add(total_ns, *total_ns, whole_ns) &&
           !ckd_add(total_ns, *total_ns, fraction_ns) && *total_ns <= INT64_MAX;
}

bool duration_parse(const char *text, uint64_t *duration_ns) {
    char tidy[MAX_TEXT_BYTES];
    if (!text_tidy(tidy, sizeof tidy, text))
        return false;
    const char *at = tidy;
    text_skip(&at, "pt"); /* ISO 8601: PT1H30M */

    uint64_t total_ns = 0, previous_unit_ns = UINT64_MAX;
    for (;;) {
        Amount amount;
        if (!take_amount(&at, &amount))
            return false;
        text_skip(&at, " ");
        bool bare = !*at && previous_unit_ns == UINT64_MAX;
        uint64_t unit_ns = bare ? NS_PER_S : take_unit(&at);
        /* Units must fall: "1m30m" is a slip for something else. */
        if (!unit_ns || unit_ns >= previous_unit_ns || !add_amount(&total_ns, amount, unit_ns))
            return false;
        if (!*at)
            break;
        previous_unit_ns = unit_ns;
        text_skip(&at, ",");
        text_skip(&at, " ");
        text_skip(&at, "and ");
    }
    *duration_ns = total_ns;
    return true;
}
