/* Bulk reading, as tests need to see it. */
#ifndef JFRKIT_READER_QUERY_H
#define JFRKIT_READER_QUERY_H

#include <jfrkit/reader.h>

/* What jfr_events_next_rows() does where there is no vector path. */
size_t jfr_events_next_rows_portable(jfr_events *events, const jfr_query *query, jfr_row *rows,
                                     size_t capacity);

#endif
