#include "cli/support/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    PREPARED_BYTES = 7 << 20,
    OWN_MAPPING_BYTES = 8 << 20,
};

void prepare_heap(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * OWN_MAPPING_BYTES);
    char *start = malloc(PREPARED_BYTES);
    if (!start)
        return;
    size_t lead = HUGE_PAGE_BYTES - (uintptr_t)start % HUGE_PAGE_BYTES;
    madvise(start + lead, (PREPARED_BYTES - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
            MADV_HUGEPAGE);
    free(start);
#endif
}
