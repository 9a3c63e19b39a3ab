/* Stepping over values. Each takes at least one byte and nesting is bounded, so the time is linear
 * in the bytes whatever the types say. The cursor must lie in a chunk, for its padding. */
#ifndef JFRKIT_READER_SKIP_H
#define JFRKIT_READER_SKIP_H

#include "reader/schema.h"

void jfr_skip_value(jfr_cursor *c, const jfr_type *type);

/* One element of an array field, or all of any other. */
void jfr_skip_element(jfr_cursor *c, const jfr_field *field);
void jfr_skip_field(jfr_cursor *c, const jfr_field *field);

/* From the start of an object to this field of it. */
void jfr_skip_to_field(jfr_cursor *c, const jfr_field *field);

#endif
