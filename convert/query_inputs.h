/* Gives queries every input that a conversion takes. */
#ifndef JFRKIT_CONVERT_QUERY_INPUTS_H
#define JFRKIT_CONVERT_QUERY_INPUTS_H

#include "analysis/sql/sql.h"

/* Scans the recordings for the engine's declared queries, and reads collapsed text and pages into
 * `samples`. The model, which is new, must outlive the queries. JFR_INVALID if one of the inputs is
 * the output. */
jfr_status load_query_inputs(sql_engine *engine, profile *model, const jfr_dataset_opts *inputs,
                             const char *output, jfr_error *err);

#endif
