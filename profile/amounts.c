#include "profile/amounts.h"

#include "base/clamped.h"
#include "base/quantities.h"

#include <math.h>

void put_amount(jfr_buffer *out, double value, profile_unit unit, unsigned flags)
{
    double size = fabs(value);
    bool is_bytes = unit == UNIT_BYTES || unit == UNIT_SAMPLED_BYTES;
    jfr_buffer_put_text(out, value < 0 ? "-" : value > 0 && (flags & AMOUNT_SIGNED) ? "+" : "");
    if (size < 100 && size != floor(size))
        jfr_buffer_printf(out, "%.3g%s", size,
                          unit == UNIT_NANOSECONDS ? " ns"
                          : is_bytes               ? " B"
                                                   : "");
    else if (unit == UNIT_NANOSECONDS)
        put_rounded_duration(out, round_clamped(size));
    else if (is_bytes)
        jfr_put_size(out, size);
    else
        jfr_buffer_printf(out, "%.0f", size);
}
