/* The largest values that are read. Whatever writes a recording must keep within them too. */
#ifndef JFRKIT_BASE_VALUE_BOUNDS_H
#define JFRKIT_BASE_VALUE_BOUNDS_H

enum {
    JFR_MAX_VALUE_NESTING = 32,
    JFR_MAX_STRING_BYTES = 256 << 20,
};

#endif
