#include "base/vec.h"

#include <stdint.h>
#include <string.h>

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
    memcpy(items, &array, sizeof array);
    *capacity = grown;
    return true;
}
