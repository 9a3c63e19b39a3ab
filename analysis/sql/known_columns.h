/* The event types and columns of known_columns.txt. With them one query compiles against the
 * recordings of any JDK, while a mistyped name is still an error. */
#ifndef JFRKIT_ANALYSIS_SQL_KNOWN_COLUMNS_H
#define JFRKIT_ANALYSIS_SQL_KNOWN_COLUMNS_H

#include "analysis/sql/event_table.h"
#include "analysis/sql/event_types.h"

/* Both give false when memory runs out. */
bool add_known_types(event_types *types);

/* Those that the queries name and the table lacks. */
bool add_known_columns(event_table *table, const event_type *type, const query_set *queries);

#endif
