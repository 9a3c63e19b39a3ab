#include "page/payload.h"

static const char *const unit_names[] = {
    [UNIT_SAMPLES] = "samples", [UNIT_NANOSECONDS] = "ns",
    [UNIT_BYTES] = "bytes",     [UNIT_SAMPLED_BYTES] = "sampled-bytes",
    [UNIT_PLAIN] = "plain",
};

const char *stored_unit_name(profile_unit unit)
{
    return unit_names[unit];
}

bool find_stored_kind(jfr_string name, profile_kind *kind)
{
    for (*kind = 0; *kind < KIND_COUNT; ++*kind) {
        if (jfr_string_is(name, kind_name(*kind)))
            return true;
    }
    *kind = KIND_TEXT;
    return jfr_string_is(name, "text"); /* Its name in version 1. */
}

bool find_stored_unit(jfr_string name, profile_unit *unit)
{
    for (*unit = 0; *unit < JFR_COUNT_OF(unit_names); ++*unit) {
        if (jfr_string_is(name, unit_names[*unit]))
            return true;
    }
    return false;
}

const char *report_tag(page_report report)
{
    static const char *const tags[REPORT_COUNT] = {
        [REPORT_LEAKS] = "leaks", [REPORT_FINDINGS] = "findings", [REPORT_CHARTS] = "charts"};
    return tags[report];
}
