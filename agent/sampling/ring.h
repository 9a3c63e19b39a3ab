/* A queue of records with any number of writers, signal handlers among them, and one reader.
 * Records are read in the order in which their room was reserved. */
#ifndef JFRKIT_AGENT_SAMPLING_RING_H
#define JFRKIT_AGENT_SAMPLING_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    _Alignas(64) _Atomic uint64_t reserved;
    uint8_t *data; /* Zeroed, and aligned to 8. */
    size_t size;   /* A power of two. */
    _Alignas(64) _Atomic uint64_t consumed;
} record_ring;

/* Room aligned to 8, or NULL if less than keep_free bytes would be left. Never waits. */
void *ring_reserve(record_ring *ring, size_t size, size_t keep_free);
void ring_commit(void *record);

static inline size_t ring_used(const record_ring *ring)
{
    uint64_t consumed = ring->consumed;
    return ring->reserved - consumed;
}

/* Reads up to the first record that is not committed, and no further than what was reserved at the
 * start. True if it got that far. */
bool ring_read(record_ring *ring, void (*read)(void *context, const void *record), void *context);

#endif
