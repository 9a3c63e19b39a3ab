/* The readers of options' values. */
#include "cli/support/options.h"

#include "base/macros.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *suffix;
    double factor;
} unit;

jfr_status read_flag(const char *text, void *target, jfr_error *err)
{
    (void)text;
    (void)err;
    *(bool *)target = true;
    return JFR_OK;
}

jfr_status read_text(const char *text, void *target, jfr_error *err)
{
    (void)err;
    *(const char **)target = text;
    return JFR_OK;
}

jfr_status read_list(const char *text, void *target, jfr_error *err)
{
    option_list *list = target;
    return jfr_vec_push(list, text) ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status read_count(const char *text, void *target, jfr_error *err)
{
    errno = 0;
    long long count = strtoll(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || errno)
        return jfr_fail(err, JFR_INVALID, "expected a whole number, 0 or more");
    *(int64_t *)target = count;
    return JFR_OK;
}

/* What follows a decimal number that is not negative, or NULL if the text begins with none. */
static const char *take_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    size_t length = (size_t)(end - text);
    bool is_decimal = length > 0 && strspn(text, "0123456789.eE+-") >= length;
    return is_decimal && *text != '-' && isfinite(*number) ? end : NULL;
}

jfr_status read_number(const char *text, void *target, jfr_error *err)
{
    const char *rest = take_number(text, target);
    return rest && !*rest ? JFR_OK : jfr_fail(err, JFR_INVALID, "expected a number, 0 or more");
}

static bool read_with_unit(const char *text, const unit *units, size_t count, int64_t *amount)
{
    double number;
    const char *suffix = take_number(text, &number);
    for (size_t at = 0; suffix && at < count; at++) {
        if (strcasecmp(suffix, units[at].suffix) == 0 && number * units[at].factor < 0x1p63) {
            *amount = llround(number * units[at].factor);
            return true;
        }
    }
    return false;
}

jfr_status read_size(const char *text, void *target, jfr_error *err)
{
    static const unit units[] = {
        {"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10},
        {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20},  {"mib", 0x1p20},
        {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30},
    };
    if (read_with_unit(text, units, JFR_COUNT_OF(units), target))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a size such as 4096, 512k, 20m or 1g");
}

jfr_status read_duration(const char *text, void *target, jfr_error *err)
{
    static const unit units[] = {{"", 1e9},  {"ns", 1},   {"us", 1e3},  {"ms", 1e6},
                                 {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
    if (read_with_unit(text, units, JFR_COUNT_OF(units), target))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a duration such as 500ms, 30s, 5m or 1h");
}
