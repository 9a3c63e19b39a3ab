/* A profile's values as people read them. */
#ifndef JFRKIT_PROFILE_AMOUNTS_H
#define JFRKIT_PROFILE_AMOUNTS_H

#include "base/buffer.h"
#include "dataset/kinds.h"

enum {
    AMOUNT_SIGNED = 1, /* With a + if it is positive. */
};

/* 1.25 s, 3.0 MiB or 1500. A fraction of a sample or a byte shows only where the number is small.
 */
void put_amount(jfr_buffer *out, double value, profile_unit unit, unsigned flags);

#endif
