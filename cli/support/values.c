/* The readers of options' values. */
#include "cli/support/options.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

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
    if (jfr_parse_count(jfr_string_of(text), target))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a whole number, 0 or more");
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

jfr_status read_size(const char *text, void *target, jfr_error *err)
{
    if (jfr_parse_size(jfr_string_of(text), target))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a size such as 4096, 512k, 20m or 1g");
}

jfr_status read_duration(const char *text, void *target, jfr_error *err)
{
    if (jfr_parse_duration(jfr_string_of(text), NS_PER_SECOND, target))
        return JFR_OK;
    return jfr_fail(err, JFR_INVALID, "expected a duration such as 500ms, 30s, 5m or 1h");
}

bool parse_share(const char *text, double *number, bool *is_percent)
{
    char digits[64];
    size_t size = strlen(text);
    *is_percent = size > 0 && text[size - 1] == '%';
    snprintf(digits, sizeof digits, "%.*s", (int)(size - *is_percent), text);
    return size < sizeof digits && read_number(digits, number, NULL) == JFR_OK;
}
