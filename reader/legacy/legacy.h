/* Format 0.9, of Oracle JDK 7 and 8. Each chunk is translated to format 2 in memory, so that
 * nothing above this folder knows of it. */
#ifndef JFRKIT_READER_LEGACY_H
#define JFRKIT_READER_LEGACY_H

#include "reader/framer.h"

/* Takes the chunk at the window's start. */
jfr_status jfr_take_legacy_chunk(jfr_framer *framer, jfr_chunk **out, jfr_error *err);

#endif
