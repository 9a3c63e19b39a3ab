/* Cuts one file's content into chunks: whole, damaged, or of format 0.9. */
#ifndef JFRKIT_READER_NEXT_CHUNK_H
#define JFRKIT_READER_NEXT_CHUNK_H

#include "reader/framer.h"

/* As jfr_reader_next(), but the chunk is not loaded, and err is never NULL. */
jfr_status jfr_framer_next(jfr_framer *framer, jfr_chunk **out, jfr_error *err);

#endif
