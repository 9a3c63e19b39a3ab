#include "base/units.h"

#include "base/text.h"

int64_t jfr_time_unit_ns(jfr_string name)
{
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {{"ns", 1},
                 {"us", 1000},
                 {"ms", 1000000},
                 {"s", NS_PER_SECOND},
                 {"m", 60 * NS_PER_SECOND},
                 {"min", 60 * NS_PER_SECOND},
                 {"h", 3600 * NS_PER_SECOND},
                 {"d", 86400 * NS_PER_SECOND}};
    for (size_t at = 0; at < JFR_COUNT_OF(units); at++) {
        if (jfr_string_is(name, units[at].name))
            return units[at].ns;
    }
    return 0;
}
