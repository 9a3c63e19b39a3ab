/* From what each rule found in each JVM to one short list. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_RANKING_H
#define JFRKIT_ANALYSIS_ANALYZE_RANKING_H

#include "analysis/analyze.h"
#include "analysis/analyze/rule.h"
#include "base/vec.h"

typedef struct {
    finding found;
    const rule *rule;
    const char *subject; /* Tells a rule's findings in one JVM apart, such as a lock's class. */
    bool is_effect;
} candidate;

typedef JFR_VEC(candidate) candidate_list;
typedef JFR_VEC(finding) finding_list;

/* Puts each effect under its cause, makes one finding of those that JVMs share, and sorts. The
 * effects stay in `candidates`, which must outlive `ranked`. False when memory runs out. */
bool rank_findings(finding_list *ranked, candidate_list *candidates);

#endif
