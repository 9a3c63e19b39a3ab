/* Which objects a heap walk has met: a bit for each 8 bytes of the address ranges in use. Zeroed
 * means empty. */
#ifndef JFRKIT_AGENT_HEAP_MARKS_H
#define JFRKIT_AGENT_HEAP_MARKS_H

#include "base/idmap.h"
#include "base/vec.h"

enum {
    HEAP_MARK_RANGE_SHIFT = 20,
    HEAP_MARK_PAGE_BYTES = 1 << (HEAP_MARK_RANGE_SHIFT - 6),
};

typedef struct {
    JFR_VEC(uint8_t *) pages;
    jfr_idmap by_range;
    struct {
        uint64_t range;
        uint8_t *page;
    } recent[256];
} heap_marks;

/* NULL when memory runs out, or when the range is new and `may_grow` is false. */
uint8_t *heap_marks_page(heap_marks *marks, uint64_t range, bool may_grow);
void heap_marks_free(heap_marks *marks);

/* The byte that has the object's bit, or NULL as above. */
static inline uint8_t *heap_mark_byte(heap_marks *marks, uint64_t address, bool may_grow)
{
    uint64_t range = address >> HEAP_MARK_RANGE_SHIFT;
    uint8_t *page = marks->recent[(uint8_t)range].page;
    if (!page || marks->recent[(uint8_t)range].range != range)
        page = heap_marks_page(marks, range, may_grow);
    return page ? page + (address >> 6) % HEAP_MARK_PAGE_BYTES : NULL;
}

static inline uint8_t heap_mark_bit(uint64_t address)
{
    return (uint8_t)(1u << (address >> 3 & 7));
}

#endif
