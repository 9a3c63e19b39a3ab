/* Runs a rule's query, once for all JVMs, and notes what it found and where it had no data. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_EVALUATE_H
#define JFRKIT_ANALYSIS_ANALYZE_EVALUATE_H

#include "analysis/analyze/ranking.h"
#include "analysis/sql/sql.h"

typedef struct {
    sql_engine *engine;
    const jfr_dataset *dataset; /* NULL for samples alone, which count as one JVM. */
    const char *leaks_json;
    struct jvm_verdict *verdicts;

    jfr_arena texts;
    candidate_list candidates;
    JFR_VEC(unevaluated_rule) unevaluated;
    analysis_result result; /* Without its lists. */
    bool failed;            /* Memory ran out. */
} evaluation;

/* The arguments are borrowed. Free it either way. */
evaluation evaluation_of(sql_engine *engine, const jfr_dataset *dataset, const char *leaks_json);
void evaluation_free(evaluation *self);

/* A query that fails makes its rule not evaluated. */
void evaluate_rule(evaluation *self, const rule *which);
void skip_rule(evaluation *self, const rule *which, const char *reason);

/* A copy that lasts as long as the evaluation. */
const char *keep_text(evaluation *self, jfr_string text);

#endif
