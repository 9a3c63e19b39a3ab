#include "cli/support/heap.h"

#include "base/workers.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    PREPARED_BYTES = 30 << 20,
    OWN_MAPPING_BYTES = 8 << 20,
    PROCESSORS_PER_HEAP = 4,
};

/* Stays taken, and is never touched. */
static void *volatile before_huge_pages;

void prepare_heap(void)
{
#ifdef M_MMAP_THRESHOLD
    /* Only the first heap gets huge pages, and workers allocate seldom enough to share it. */
    mallopt(M_ARENA_MAX, (int)(jfr_processor_count() - 1) / PROCESSORS_PER_HEAP + 1);
    mallopt(M_TRIM_THRESHOLD, PREPARED_BYTES + HUGE_PAGE_BYTES);
    /* For this one block, so that it extends the heap. */
    mallopt(M_MMAP_THRESHOLD, PREPARED_BYTES + HUGE_PAGE_BYTES);
    char *start = malloc(PREPARED_BYTES);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    if (!start)
        return;
    size_t lead = HUGE_PAGE_BYTES - (uintptr_t)start % HUGE_PAGE_BYTES;
    madvise(start + lead, PREPARED_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    before_huge_pages = realloc(start, lead);
#endif
}
