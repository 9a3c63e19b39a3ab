#include "reader/legacy/legacy.h"

jfr_status jfr_take_legacy_chunk(jfr_framer *framer, jfr_chunk **out, jfr_error *err)
{
    bool all_zero;
    *out = NULL;
    jfr_framer_skip_to_next_header(framer, &all_zero);
    return jfr_fail(err, JFR_UNSUPPORTED, "format 0.9 (Oracle JDK 7 and 8) cannot be read");
}
