#include "agent/sampling/ring.h"

#include <string.h>

enum {
    RECORD_UNFINISHED,
    RECORD_COMMITTED,
    RECORD_PADDING,
};

typedef struct {
    _Atomic uint32_t state;
    uint32_t size; /* With this header. */
} record_header;

static record_header *header_at(const record_ring *ring, uint64_t position)
{
    return (record_header *)(ring->data + (position & (ring->size - 1)));
}

void *ring_reserve(record_ring *ring, size_t size, size_t keep_free)
{
    size = sizeof(record_header) + ((size + 7) & ~(size_t)7);
    uint64_t start, padding;
    do {
        uint64_t consumed = atomic_load_explicit(&ring->consumed, memory_order_acquire);
        start = ring->reserved;
        uint64_t room_to_end = ring->size - (start & (ring->size - 1));
        padding = size > room_to_end ? room_to_end : 0;
        if (start + padding + size + keep_free - consumed > ring->size)
            return NULL;
    } while (!atomic_compare_exchange_weak(&ring->reserved, &start, start + padding + size));
    if (padding) {
        header_at(ring, start)->size = (uint32_t)padding;
        atomic_store_explicit(&header_at(ring, start)->state, RECORD_PADDING, memory_order_release);
    }
    record_header *header = header_at(ring, start + padding);
    header->size = (uint32_t)size;
    return header + 1;
}

void ring_commit(void *record)
{
    atomic_store_explicit(&((record_header *)record - 1)->state, RECORD_COMMITTED,
                          memory_order_release);
}

bool ring_read(record_ring *ring, void (*read)(void *context, const void *record), void *context)
{
    for (uint64_t position = ring->consumed, end = ring->reserved; position < end;) {
        record_header *header = header_at(ring, position);
        uint32_t state = atomic_load_explicit(&header->state, memory_order_acquire);
        if (state == RECORD_UNFINISHED)
            return false;
        if (state == RECORD_COMMITTED)
            read(context, header + 1);
        position += header->size;
        /* Any of these bytes may be a header on the next lap. */
        memset((void *)header, 0, header->size);
        atomic_store_explicit(&ring->consumed, position, memory_order_release);
    }
    return true;
}
