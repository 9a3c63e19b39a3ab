/* The fixed numbers of the JFR format, which the reader and the writer share. */
#ifndef JFRKIT_BASE_FORMAT_H
#define JFRKIT_BASE_FORMAT_H

#define JFR_MAGIC "FLR" /* Four bytes, with its NUL. */

/* Where each big-endian field of a chunk's header begins. */
enum {
    JFR_HEADER_MAJOR = 4,
    JFR_HEADER_MINOR = 6,
    JFR_HEADER_CHUNK_SIZE = 8,
    JFR_HEADER_CHECKPOINT = 16,
    JFR_HEADER_METADATA = 24,
    JFR_HEADER_START_NS = 32,
    JFR_HEADER_DURATION_NS = 40,
    JFR_HEADER_START_TICKS = 48,
    JFR_HEADER_TICK_RATE = 56,
    JFR_HEADER_STATE = 64,
    JFR_HEADER_FLAGS = 66,
    JFR_HEADER_BYTES = 68,
};

enum {
    JFR_STATE_FINISHED = 0,
    JFR_STATE_UPDATING = 255,
    JFR_FLAG_COMPRESSED_INTEGERS = 1,
    JFR_FLAG_FINAL_CHUNK = 2,
};

/* The two type ids that are not events. */
enum {
    JFR_RECORD_METADATA = 0,
    JFR_RECORD_CHECKPOINT = 1,
};

/* The byte that leads a string. */
enum {
    JFR_STRING_NULL = 0,
    JFR_STRING_EMPTY = 1,
    JFR_STRING_POOLED = 2,
    JFR_STRING_UTF8 = 3,
    JFR_STRING_UTF16 = 4,
    JFR_STRING_LATIN1 = 5,
};

#endif
