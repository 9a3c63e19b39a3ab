/* Makes a readable chunk of one whose header cannot be trusted, and says what was lost. */
#ifndef JFRKIT_READER_RECOVER_H
#define JFRKIT_READER_RECOVER_H

#include "reader/framer.h"

/* Takes the chunk at the window's start, whose header may be wrong. */
jfr_status jfr_recover_chunk(jfr_framer *framer, jfr_header header, jfr_chunk **out,
                             jfr_error *err);

#endif
