/* What the reader refuses. docs/limits.md gives the reasons. */
#ifndef JFRKIT_READER_BOUNDS_H
#define JFRKIT_READER_BOUNDS_H

#include "base/value_bounds.h"

#define JFR_DEFAULT_MAX_CHUNK_BYTES ((size_t)1 << 31)
/* Offsets within a chunk are kept in 32 bits. */
#define JFR_LARGEST_CHUNK_BYTES ((size_t)0xf0000000u)

enum {
    JFR_MAX_METADATA_BYTES = 64 << 20,
    JFR_MAX_METADATA_NESTING = 16,
    JFR_MAX_NAME_BYTES = 4096, /* Of a type, a field or an attribute. */
    JFR_MAX_FIELDS = 4096,
    JFR_MAX_ARCHIVE_NESTING = 4,
    JFR_MAX_DIRECTORY_NESTING = 64,
};

#endif
