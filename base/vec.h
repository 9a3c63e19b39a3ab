/* Growing arrays of any type. Zeroed means empty. The macros take a pointer to the array, and
 * evaluate it more than once. */
#ifndef JFRKIT_BASE_VEC_H
#define JFRKIT_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): types and names cannot stand in parentheses. */
#define JFR_VEC(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define JFR_VEC_FOR_EACH(item, vec)                                                                \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         item && item != (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes room for `total` items in all. False when memory runs out; the array is then unchanged. */
#define jfr_vec_reserve(vec, total)                                                                \
    ((total) <= (vec)->capacity ||                                                                 \
     jfr_grow_array(&(vec)->items, &(vec)->capacity, total, sizeof *(vec)->items))

#define jfr_vec_push(vec, ...)                                                                     \
    (jfr_vec_reserve(vec, (vec)->count + 1) && ((vec)->items[(vec)->count++] = (__VA_ARGS__), true))

#define jfr_vec_free(vec)                                                                          \
    (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))

#define jfr_vec_sort(vec, compare)                                                                 \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

/* items is the address of the array's pointer. */
bool jfr_grow_array(void *items, size_t *capacity, size_t needed, size_t item_size);

#endif
