#include "agent/labels/labels.h"

#include <stdlib.h>
#include <string.h>

static uint16_t length_of(const label_block *block)
{
    uint16_t length = block ? atomic_load_explicit(&block->length, memory_order_acquire) : 0;
    return length <= LABELS_MAX_LENGTH ? length : LABELS_OVERFLOWED;
}

uint16_t labels_copy(int64_t virtual_thread, pid_t tid, uint16_t *units)
{
    const label_block *block = label_block_find(virtual_thread, tid);
    uint16_t length = length_of(block);
    if (length)
        memcpy(units, block->text, labels_bytes(length));
    return length;
}

label_set *labels_duplicate(int64_t virtual_thread, pid_t tid)
{
    const label_block *block = label_block_find(virtual_thread, tid);
    uint16_t length = length_of(block);
    label_set *copy = length ? malloc(sizeof *copy + labels_bytes(length)) : NULL;
    if (copy) {
        copy->length = length;
        memcpy(copy->units, block->text, labels_bytes(length));
    }
    return copy;
}

static bool take_label(label_text *rest, label_text *key, label_text *value)
{
    if (rest->length < 2 || 2u + rest->units[0] + rest->units[1] > rest->length)
        return false;
    *key = (label_text){rest->units + 2, rest->units[0]};
    *value = (label_text){key->units + key->length, rest->units[1]};
    *rest =
        (label_text){value->units + value->length, rest->length - 2 - key->length - value->length};
    return true;
}

static bool has_key(label_text labels, label_text wanted)
{
    for (label_text key, value; take_label(&labels, &key, &value);) {
        if (key.length == wanted.length &&
            memcmp(key.units, wanted.units, key.length * sizeof *key.units) == 0)
            return true;
    }
    return false;
}

bool labels_next(label_text *rest, label_text *key, label_text *value)
{
    while (take_label(rest, key, value)) {
        if (!has_key(*rest, *key))
            return true;
    }
    return false;
}
