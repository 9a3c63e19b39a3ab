/* Format 0.9, of Oracle JDK 7 and 8. */
#ifndef JFRKIT_READER_LEGACY_H
#define JFRKIT_READER_LEGACY_H

#include "reader/framer.h"

/* Takes the chunk at the window's start. */
jfr_status jfr_take_legacy_chunk(jfr_framer *framer, jfr_chunk **out, jfr_error *err);

#endif
