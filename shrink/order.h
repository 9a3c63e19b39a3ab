/* An order of a pool's constants in which they compress well. */
#ifndef JFRKIT_SHRINK_ORDER_H
#define JFRKIT_SHRINK_ORDER_H

#include "shrink/batch.h"

void order_for_compression(const chunk_batch *batch, const jfr_type *type,
                           batch_constant **constants, size_t count);

#endif
