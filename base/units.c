#include "base/units.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

enum {
    MAX_DIGITS = 19
};

typedef struct {
    const char *names; /* Separated by spaces. */
    int64_t factor;
} unit;

static const unit time_units[] = {
    {"ns", 1},
    {"us \xc2\xb5s", 1000},
    {"ms", 1000000},
    {"s sec secs second seconds", NS_PER_SECOND},
    {"m min mins minute minutes", 60 * NS_PER_SECOND},
    {"h hour hours", 3600 * NS_PER_SECOND},
    {"d day days", 86400 * NS_PER_SECOND},
    {0},
};

static const unit size_units[] = {
    {"b", 1},
    {"k kb kib", 1 << 10},
    {"m mb mib", 1 << 20},
    {"g gb gib", 1 << 30},
    {"t tb tib", INT64_C(1) << 40},
    {0},
};

static int64_t factor_of(const unit *units, jfr_string name)
{
    for (; units->names; units++) {
        for (const char *at = units->names; *at; at += *at == ' ') {
            size_t size = strcspn(at, " ");
            if (size == name.size && strncasecmp(at, name.data, size) == 0)
                return units->factor;
            at += size;
        }
    }
    return 0;
}

int64_t jfr_time_unit_ns(jfr_string name)
{
    return factor_of(time_units, name);
}

static bool next_is(jfr_string text, size_t at, const char *characters)
{
    return at < text.size && text.data[at] && strchr(characters, text.data[at]);
}

/* Digits, perhaps with a fraction and an exponent, as numerator / denominator. Not strtod(), which
 * follows the locale of the program that the agent is in. */
static bool take_decimal(jfr_string text, size_t *at, __int128 *numerator, __int128 *denominator)
{
    size_t digits = 0;
    *numerator = 0;
    *denominator = 1;
    for (bool in_fraction = false; next_is(text, *at, in_fraction ? "0123456789" : "0123456789.");
         ++*at) {
        if (text.data[*at] == '.') {
            in_fraction = true;
        } else if (++digits <= MAX_DIGITS) {
            *numerator = 10 * *numerator + (text.data[*at] - '0');
            *denominator *= in_fraction ? 10 : 1;
        }
    }
    if (next_is(text, *at, "eE") && next_is(text, *at + 1, "0123456789") &&
        !next_is(text, *at + 2, "0123456789")) {
        for (int power = text.data[*at + 1] - '0'; power > 0; power--)
            *numerator *= 10;
        *at += 2;
    }
    return digits > 0 && digits <= MAX_DIGITS;
}

/* One number and its unit, which is bare_factor if there is none. */
static bool take_amount(jfr_string text, size_t *at, const unit *units, int64_t bare_factor,
                        int64_t *amount)
{
    __int128 numerator, denominator;
    if (!take_decimal(text, at, &numerator, &denominator))
        return false;
    *at += next_is(text, *at, " ") && *at + 1 < text.size;
    jfr_string name = {text.data + *at, 0};
    for (; *at < text.size && !next_is(text, *at, "0123456789."); ++*at)
        name.size++;
    int64_t factor = name.size ? factor_of(units, name) : *at == text.size ? bare_factor : 0;
    if (factor == 0 || numerator / denominator > INT64_MAX / factor)
        return false;
    __int128 scaled = numerator / denominator * factor +
                      (numerator % denominator * factor + denominator / 2) / denominator;
    *amount = (int64_t)scaled;
    return scaled <= INT64_MAX && (scaled > 0 || numerator == 0);
}

bool jfr_parse_duration(jfr_string text, int64_t bare_unit_ns, int64_t *ns)
{
    *ns = 0;
    size_t at = 0;
    do {
        int64_t part;
        if (!take_amount(text, &at, time_units, at == 0 ? bare_unit_ns : 0, &part) ||
            __builtin_add_overflow(*ns, part, ns))
            return false;
    } while (at < text.size);
    return true;
}

bool jfr_parse_size(jfr_string text, int64_t *bytes)
{
    size_t at = 0;
    return take_amount(text, &at, size_units, 1, bytes) && at == text.size;
}

bool jfr_parse_count(jfr_string text, int64_t *count)
{
    for (size_t at = 0; at < text.size; at++) {
        if (!isdigit((unsigned char)text.data[at]))
            return false;
    }
    return jfr_parse_size(text, count);
}

void jfr_put_size(jfr_buffer *out, double bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t at = 0;
    for (; fabs(bytes) >= 1023.95 && at + 1 < JFR_COUNT_OF(names); at++)
        bytes /= 1024;
    jfr_buffer_printf(out, "%.*f %s", at > 0, bytes, names[at]);
}
