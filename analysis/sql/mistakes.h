/* Says why a query failed or found nothing. */
#ifndef JFRKIT_ANALYSIS_SQL_MISTAKES_H
#define JFRKIT_ANALYSIS_SQL_MISTAKES_H

#include "analysis/sql/engine.h"

/* SQLite's latest error. text is the query that did not compile, or NULL. */
jfr_status explain_failure(const sql_engine *engine, const char *text, jfr_error *err);

jfr_status refuse_writing(jfr_error *err);

/* Appends why the inputs have no events of this type, and which setting would give them. */
void put_why_no_events(jfr_buffer *out, const sql_engine *engine, const event_type *type);

/* Notes the named tables and columns that the inputs lack. Call it after the first sql_prepare().
 */
void note_missing_data(const sql_engine *engine, const jfr_listener *listener);

#endif
