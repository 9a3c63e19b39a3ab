/* Compressors find repeats only close by. Stack traces share their ends, which are their roots, and
 * symbols their beginnings. Other pools do best in the order of first use. */
#include "shrink/order.h"

#include "base/text.h"

/* Its value without the ids. For a stack trace the line numbers tell as much as the methods. */
static jfr_string literals_of(const chunk_batch *batch, const batch_constant *constant)
{
    const value_node *node = constant->node;
    const jfr_buffer *encoded = &batch->members.items[constant->member].reduced->constants.literals;
    if (!node->is_defined)
        return (jfr_string){0};
    return (jfr_string){(const char *)encoded->data + node->literals_at, node->literal_bytes};
}

static jfr_string without_tag_and_size(jfr_string stored)
{
    size_t head = JFR_MIN(stored.size, 1 + jfr_varint_size(stored.size - 2));
    return head ? (jfr_string){stored.data + head, stored.size - head} : stored;
}

static int break_tie(int order, const batch_constant *a, const batch_constant *b)
{
    return order ? order : (a > b) - (a < b);
}

static int compare_texts(const void *left, const void *right, void *batch)
{
    const batch_constant *a = *(batch_constant *const *)left, *b = *(batch_constant *const *)right;
    return break_tie(jfr_string_compare(without_tag_and_size(literals_of(batch, a)),
                                        without_tag_and_size(literals_of(batch, b))),
                     a, b);
}

static int compare_from_the_end(const void *left, const void *right, void *batch)
{
    const batch_constant *a = *(batch_constant *const *)left, *b = *(batch_constant *const *)right;
    jfr_string x = literals_of(batch, a), y = literals_of(batch, b);
    while (x.size && y.size && x.data[x.size - 1] == y.data[y.size - 1])
        x.size--, y.size--;
    int order =
        (x.size ? (uint8_t)x.data[x.size - 1] : -1) - (y.size ? (uint8_t)y.data[y.size - 1] : -1);
    return break_tie(order, a, b);
}

void order_for_compression(const chunk_batch *batch, const jfr_type *type,
                           batch_constant **constants, size_t count)
{
    const char *name = jfr_type_modern_name(type);
    if (strcmp(name, "jdk.types.StackTrace") == 0)
        qsort_r(constants, count, sizeof *constants, compare_from_the_end, (void *)batch);
    else if (strcmp(name, "jdk.types.Symbol") == 0 || strcmp(name, "java.lang.String") == 0)
        qsort_r(constants, count, sizeof *constants, compare_texts, (void *)batch);
}
