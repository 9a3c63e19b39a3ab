#include "base/vec.h"

#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_ARRAY_BYTES = 4 << 20
};

/* All of the allocation, for advice on a part would split its mapping and make realloc copy. */
static void prefer_huge_pages(void *array)
{
    uintptr_t into_page = (uintptr_t)array % (uintptr_t)getpagesize();
    madvise((char *)array - into_page, malloc_usable_size(array) + into_page, MADV_HUGEPAGE);
}

bool jfr_grow_array(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t doubled = *capacity < 8 ? 16 : *capacity * 2;
    size_t grown = needed > doubled ? needed : doubled;
    if (grown > SIZE_MAX / 2 / item_size)
        return false;
    void *array;
    memcpy(&array, items, sizeof array);
    array = realloc(array, grown * item_size);
    if (!array)
        return false;
    if (grown * item_size >= HUGE_ARRAY_BYTES)
        prefer_huge_pages(array);
    memcpy(items, &array, sizeof array);
    *capacity = grown;
    return true;
}
