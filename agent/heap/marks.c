#include "agent/heap/marks.h"

static uint8_t *add_page(heap_marks *marks, uint64_t range)
{
    uint8_t *page = calloc(1, HEAP_MARK_PAGE_BYTES);
    if (page && jfr_vec_reserve(&marks->pages, marks->pages.count + 1) &&
        jfr_idmap_put(&marks->by_range, range, (uint32_t)marks->pages.count))
        return marks->pages.items[marks->pages.count++] = page;
    free(page);
    return NULL;
}

uint8_t *heap_marks_page(heap_marks *marks, uint64_t range, bool may_grow)
{
    uint32_t index = jfr_idmap_get(&marks->by_range, range);
    if (index == JFR_ABSENT && !may_grow)
        return NULL;
    marks->recent[(uint8_t)range].range = range;
    return marks->recent[(uint8_t)range].page =
               index == JFR_ABSENT ? add_page(marks, range) : marks->pages.items[index];
}

void heap_marks_free(heap_marks *marks)
{
    JFR_VEC_FOR_EACH (page, &marks->pages)
        free(*page);
    jfr_vec_free(&marks->pages);
    jfr_idmap_free(&marks->by_range);
    *marks = (heap_marks){0};
}
