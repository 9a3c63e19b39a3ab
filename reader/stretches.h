/* What one pass over a chunk's events can tell the next: where only a few types lie. A JVM writes
 * each thread's buffer whole, so the type that comes by the million has long stretches to itself.
 */
#ifndef JFRKIT_READER_STRETCHES_H
#define JFRKIT_READER_STRETCHES_H

#include "base/vec.h"

#include <jfrkit/reader.h>

enum {
    JFR_STRETCH_TYPES = 4
};

/* Whole, sound records, each of one of these types. */
typedef struct {
    uint32_t from_bytes, to_bytes;
    uint16_t type_ids[JFR_STRETCH_TYPES]; /* The unused are 0, which no event has. */
} jfr_stretch;

typedef JFR_VEC(jfr_stretch) jfr_stretch_list; /* In the chunk's order, with gaps. */

/* If memory runs out, the list has one more gap. */
void jfr_stretches_add(jfr_stretch_list *list, jfr_stretch stretch);

/* Reads a query's rows, and passes over the stretches that have none. */
typedef struct {
    const jfr_stretch_list *list;
    const jfr_query *query;
    jfr_events part, rest; /* Before the next such stretch, and after it. */
    size_t next_stretch;
} jfr_stretch_skipper;

jfr_stretch_skipper jfr_skipper_of(const jfr_stretch_list *list, const jfr_query *query,
                                   jfr_events events);

/* As jfr_events_next_rows(). */
size_t jfr_skipper_next_rows(jfr_stretch_skipper *skipper, jfr_row *rows, size_t capacity);

#endif
