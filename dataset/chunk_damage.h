/* Messages about one chunk. */
#ifndef JFRKIT_DATASET_CHUNK_DAMAGE_H
#define JFRKIT_DATASET_CHUNK_DAMAGE_H

#include "base/diagnostics.h"

#include <jfrkit/reader.h>

/* Says what was lost, after the file, the chunk and its offset, as the reader's messages do. */
void diagnose_chunk_damage(const jfr_listener *listener, const jfr_chunk *chunk, const char *format,
                           ...) JFR_PRINTF(3, 4);

#endif
