/* Factors between units of time. */
#ifndef JFRKIT_BASE_UNITS_H
#define JFRKIT_BASE_UNITS_H

#include <jfrkit/common.h>

#define NS_PER_SECOND INT64_C(1000000000)

/* The nanoseconds in "ns", "us", "ms", "s", "m" or "min", "h" or "d"; 0 for any other name. */
int64_t jfr_time_unit_ns(jfr_string name);

#endif
