#include "convert/formats/otlp_servers.h"

#include "base/units.h"

#include <strings.h>

static const otlp_server servers[] = {
    {"collector", .max_body_bytes = 20 << 20, .takes_timestamps = true},
    /* Its tightest limit on size is a burst of 2 MB. It counts the profiles that it makes of a
     * body, and those of the totals and of the counts each hold all the stacks. */
    {"pyroscope", .max_body_bytes = 900000, .max_samples = 16000, .max_series = 5000,
     .max_age_ns = 3600 * NS_PER_SECOND, .reads_ids_as_base64 = true},
};

jfr_status otlp_server_of_name(const otlp_server **out, const char *name, jfr_error *err)
{
    for (*out = servers; *out < servers + JFR_COUNT_OF(servers); ++*out) {
        if (!name || strcasecmp(name, (*out)->name) == 0)
            return JFR_OK;
    }
    return jfr_fail(err, JFR_INVALID, "'%s' is not a known server; choose collector or pyroscope",
                    name);
}
