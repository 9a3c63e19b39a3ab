/* Factors between units of time. */
#ifndef JFRKIT_BASE_TIME_UNITS_H
#define JFRKIT_BASE_TIME_UNITS_H

#include <stdint.h>

#define NS_PER_SECOND INT64_C(1000000000)

#endif
