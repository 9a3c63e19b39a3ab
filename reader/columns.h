/* Reading only a part of an array of inline objects, as jfr_value_columns() reads all. */
#ifndef JFRKIT_READER_COLUMNS_H
#define JFRKIT_READER_COLUMNS_H

#include <jfrkit/reader.h>

bool jfr_value_leading_columns(jfr_value array, size_t max_rows, const jfr_field *const *fields,
                               size_t count, int64_t *const *columns);

/* If the field is its type's last, and an array of inline objects that are only varints: how many
 * each has. Otherwise 0. */
size_t jfr_field_trailing_stride(const jfr_field *field);

#endif
