/* The series of the Overview's charts, as JSON. docs/page-format.md has the format. */
#ifndef JFRKIT_PAGE_CHARTS_H
#define JFRKIT_PAGE_CHARTS_H

#include "analysis/sql/sql.h"

/* Before the engine's scan. */
jfr_status charts_declare(sql_engine *engine, jfr_error *err);

/* After it. The model's samples have times, and no filter of frames has touched them. With no
 * engine, the charts of events are left out. */
jfr_status charts_put_json(jfr_buffer *out, sql_engine *engine, const profile *model,
                           jfr_error *err);

#endif
