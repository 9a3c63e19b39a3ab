#include "base/index_table.h"

#include "base/arena.h"

#include <string.h>

enum {
    MIN_SLOTS = 256
};

bool jfr_index_table_reset(jfr_index_table *table, size_t count)
{
    if (count > UINT32_MAX / 4)
        return false;
    if (!jfr_index_table_fits(table, count)) {
        size_t slot_count = MIN_SLOTS;
        while (count >= slot_count / 2)
            slot_count *= 2;
        uint32_t *slots = jfr_alloc_large(slot_count * sizeof *slots);
        if (!slots)
            return false;
        jfr_index_table_free(table);
        *table = (jfr_index_table){slots, (uint32_t)slot_count - 1};
    }
    memset(table->slots, 0, (table->mask + (size_t)1) * sizeof *table->slots);
    return true;
}

void jfr_index_table_free(jfr_index_table *table)
{
    jfr_free_large(table->slots, (table->mask + (size_t)1) * sizeof *table->slots);
    *table = (jfr_index_table){0};
}
