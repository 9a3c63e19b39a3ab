/* Copies a batch's values into a writer, and applies their relocations. */
#ifndef JFRKIT_SHRINK_ENCODE_H
#define JFRKIT_SHRINK_ENCODE_H

#include "shrink/numbering.h"

typedef struct {
    jfr_writer *writer;
    const jfr_writer_type *type_ids; /* By type index. */
    constant_numbering *numbering;
    bool for_compression;
    uint64_t room_bytes; /* For events and constants, if the output is not to outgrow the input. */
    size_sum *sizes;     /* By type index: added to for each event and constant. */
} encode_target;

/* False when memory runs out. The writer keeps its own failures. */
bool encode_batch(chunk_batch *batch, const encode_target *target);

#endif
