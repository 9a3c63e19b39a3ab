/* A sample's labels: a copy of those that its thread had open.
 *
 * They are a text of UTF-16 units. Each label is the length of its key, that of its value, the key
 * and the value. The outermost comes first. */
#ifndef JFRKIT_AGENT_LABELS_LABELS_H
#define JFRKIT_AGENT_LABELS_LABELS_H

#include "agent/labels/blocks.h"

#include <stdbool.h>

typedef struct {
    const uint16_t *units;
    size_t length;
} label_text;

/* Copies those of a virtual thread, or if that is 0 of a platform thread, into room for
 * LABELS_MAX_LENGTH units, and gives the length. That is LABELS_OVERFLOWED if they did not fit
 * their block. For the calling thread, or one that is asleep. Signal-safe. */
uint16_t labels_copy(int64_t virtual_thread, pid_t tid, uint16_t *units);

typedef struct {
    uint16_t length; /* Or LABELS_OVERFLOWED. */
    uint16_t units[];
} label_set;

/* The same into memory from malloc. NULL if there are no labels. */
label_set *labels_duplicate(int64_t virtual_thread, pid_t tid);

static inline size_t labels_bytes(uint16_t length)
{
    return length == LABELS_OVERFLOWED ? 0 : length * sizeof(uint16_t);
}

/* Takes the next label off `rest`, but for those whose key comes again. False at the end. */
bool labels_next(label_text *rest, label_text *key, label_text *value);

#endif
