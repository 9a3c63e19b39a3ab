/* A view's rows as text for people, in the units and the rounding of the JDK's `jfr view`. */
#ifndef JFRKIT_ANALYSIS_VIEWS_FORMAT_H
#define JFRKIT_ANALYSIS_VIEWS_FORMAT_H

#include "analysis/sql/results.h"
#include "analysis/views/view.h"

/* Runs the statement to its end. It writes nothing if there is no row. */
jfr_status write_view_text(sql_engine *engine, sqlite3_stmt *statement, const view *shown,
                           text_layout layout, bool has_one_jvm, jfr_output *output,
                           uint64_t *row_count, jfr_error *err);

#endif
