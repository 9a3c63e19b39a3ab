/* A chunk's header, and the framing of its records. */
#ifndef JFRKIT_READER_RECORD_H
#define JFRKIT_READER_RECORD_H

#include "base/cursor.h"
#include "base/format.h"

typedef struct {
    uint16_t major, minor;
    uint64_t size, checkpoint_offset, metadata_offset;
    int64_t start_ns, duration_ns, start_ticks, ticks_per_second;
    uint8_t state;
    uint16_t flags;
} jfr_header;

/* Both work on JFR_HEADER_BYTES bytes. */
jfr_header jfr_header_decode(const uint8_t *bytes);
void jfr_header_encode(const jfr_header *header, uint8_t *bytes);

bool jfr_has_magic(const uint8_t *bytes, size_t size);

/* Whether its size and offsets can be those of a chunk with content. */
bool jfr_header_is_consistent(const jfr_header *header);

/* The first place at or after `from` where a chunk seems to begin, or size. The copies of a header
 * that a JVM keeps inside its chunk do not count. */
size_t jfr_find_header(const uint8_t *bytes, size_t from, size_t size);

/* Whether the last bytes could be the start of a header that goes on after them. */
bool jfr_may_end_in_header(const uint8_t *bytes, size_t size);

typedef struct {
    uint64_t size, type_id;
    jfr_cursor payload;
} jfr_record;

/* False if no whole record lies in [start, end). */
static inline bool jfr_record_at(const uint8_t *start, const uint8_t *end, jfr_record *record)
{
    jfr_cursor c = {start, end, false};
    record->size = jfr_cursor_varint(&c);
    record->type_id = jfr_cursor_varint(&c);
    if (c.failed || record->size > (uint64_t)(end - start) ||
        record->size < (uint64_t)(c.pos - start))
        return false;
    record->payload = (jfr_cursor){c.pos, start + record->size, false};
    return true;
}

enum {
    JFR_CHECKPOINT_ENDS_FLUSH = 1,
    JFR_CHECKPOINT_HOLDS_HEADER = 2,
};

typedef struct {
    int64_t delta; /* To the previous checkpoint; 0 ends the chain. */
    uint8_t kind;
    size_t pool_count;
} jfr_checkpoint;

/* Leaves the payload's cursor at the first pool. */
static inline jfr_checkpoint jfr_read_checkpoint(jfr_cursor *payload)
{
    jfr_checkpoint checkpoint;
    jfr_cursor_varint(payload); /* Start. */
    jfr_cursor_varint(payload); /* Duration. */
    checkpoint.delta = (int64_t)jfr_cursor_varint(payload);
    checkpoint.kind = jfr_cursor_u8(payload);
    checkpoint.pool_count = jfr_cursor_count(payload);
    return checkpoint;
}

#endif
