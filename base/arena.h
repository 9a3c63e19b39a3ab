/* Memory that is freed all at once. Zeroed means empty. What it hands out never moves. */
#ifndef JFRKIT_BASE_ARENA_H
#define JFRKIT_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct jfr_arena_block *newest;
    uint8_t *pos;
    size_t left;
    size_t total_bytes; /* Taken from the system so far. */
} jfr_arena;

/* All of these give memory aligned to 8 bytes, or NULL when there is none. */
void *jfr_arena_alloc(jfr_arena *arena, size_t size);
void *jfr_arena_zeroed(jfr_arena *arena, size_t count, size_t item_size);
char *jfr_arena_copy(jfr_arena *arena, const void *data, size_t size); /* Adds a NUL. */

/* Takes ownership of the blocks of `from` without moving them, and leaves `from` empty. */
void jfr_arena_take(jfr_arena *arena, jfr_arena *from);

void jfr_arena_free(jfr_arena *arena);

/* Like malloc, for megabytes that will all be touched: huge pages spare most of the page faults. */
void *jfr_alloc_large(size_t size);
/* As free(), and gives the pages of such a block back to the system. */
void jfr_free_large(void *memory, size_t size);

/* Gives back the pages past kept_bytes. They stay usable, but what they held is lost. */
void jfr_trim_large(void *memory, size_t size, size_t kept_bytes);

#endif
