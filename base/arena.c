#include "base/arena.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK_BYTES = 4096,
    HUGE_PAGE_BYTES = 2 << 20,
    LARGEST_BLOCK_BYTES = 4 * HUGE_PAGE_BYTES,
};

struct jfr_arena_block {
    struct jfr_arena_block *older;
};

void *jfr_alloc_large(size_t size)
{
    if (size < HUGE_PAGE_BYTES)
        return malloc(size ? size : 1);
    void *memory;
    if (posix_memalign(&memory, HUGE_PAGE_BYTES, size) != 0)
        return NULL;
    madvise(memory, size & ~(size_t)(HUGE_PAGE_BYTES - 1), MADV_HUGEPAGE);
    return memory;
}

void jfr_trim_large(void *memory, size_t size, size_t kept_bytes)
{
    size_t from = (kept_bytes + HUGE_PAGE_BYTES - 1) & ~(size_t)(HUGE_PAGE_BYTES - 1);
    size_t to = size & ~(size_t)(HUGE_PAGE_BYTES - 1);
    if (memory && from < to && (uintptr_t)memory % HUGE_PAGE_BYTES == 0)
        madvise((char *)memory + from, to - from, MADV_DONTNEED);
}

/* malloc seldom finds a use for an aligned hole, so in a long run the holes would add up. */
void jfr_free_large(void *memory, size_t size)
{
    jfr_trim_large(memory, size, 0);
    free(memory);
}

/* Block sizes are multiples of the alignment too, so rounding up cannot overrun one. */
static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static bool make_room(jfr_arena *arena, size_t size)
{
    if (arena->pos && size <= arena->left)
        return true;
    size_t usual = JFR_MIN(JFR_MAX(arena->total_bytes, FIRST_BLOCK_BYTES), LARGEST_BLOCK_BYTES);
    size_t block_bytes = JFR_MAX(usual, aligned(size) + sizeof(struct jfr_arena_block));
    struct jfr_arena_block *block = size <= SIZE_MAX / 2 ? jfr_alloc_large(block_bytes) : NULL;
    if (!block)
        return false;
    block->older = arena->newest;
    arena->newest = block;
    arena->pos = (uint8_t *)(block + 1);
    arena->left = block_bytes - sizeof *block;
    arena->total_bytes += block_bytes;
    return true;
}

void *jfr_arena_alloc(jfr_arena *arena, size_t size)
{
    if (!make_room(arena, size))
        return NULL;
    uint8_t *memory = arena->pos;
    arena->pos += aligned(size);
    arena->left -= aligned(size);
    return memory;
}

void *jfr_arena_zeroed(jfr_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        return NULL;
    void *memory = jfr_arena_alloc(arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

char *jfr_arena_copy(jfr_arena *arena, const void *data, size_t size)
{
    char *copy = jfr_arena_alloc(arena, size + 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

void jfr_arena_take(jfr_arena *arena, jfr_arena *from)
{
    struct jfr_arena_block **oldest = &from->newest;
    while (*oldest)
        oldest = &(*oldest)->older;
    *oldest = arena->newest;
    arena->newest = from->newest;
    arena->total_bytes += from->total_bytes;
    if (from->left > arena->left) {
        arena->pos = from->pos;
        arena->left = from->left;
    }
    *from = (jfr_arena){0};
}

void jfr_arena_free(jfr_arena *arena)
{
    while (arena->newest) {
        struct jfr_arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (jfr_arena){0};
}
