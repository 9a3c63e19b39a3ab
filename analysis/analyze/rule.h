/* A file of analysis/rules/, read and turned into SQL. docs/analyze.md has the format. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_RULE_H
#define JFRKIT_ANALYSIS_ANALYZE_RULE_H

#include "base/arena.h"
#include "base/text.h"

/* The lines of a rule's header. The thresholds are in the order of the severities. */
typedef enum {
    RULE_INFO,
    RULE_WARNING,
    RULE_CRITICAL,
    RULE_TITLE,
    RULE_EVIDENCE,
    RULE_ADVICE,
    RULE_COMMAND,
    RULE_KIND,
    RULE_CHART,
    RULE_EXPLAINS,
    RULE_NEEDS,
    RULE_MISSING,
    RULE_FIELD_COUNT,
} rule_field;

/* The first columns of a rule's statement, before those of the rule's own query. */
enum {
    COLUMN_SEVERITY, /* NULL, as are the texts, in a row that reaches no threshold. */
    COLUMN_TITLE,
    COLUMN_EVIDENCE,
    COLUMN_ADVICE,
    COLUMN_COMMAND,
};

typedef struct {
    const char *name;
    const char *fields[RULE_FIELD_COUNT]; /* NULL if left out. */
    const char *statement;                /* Its rows come worst first. */
    const char *recorded; /* Selects each jvm that recorded what the rule needs; or NULL. */
    const char *reason;   /* Why the rule is not evaluated, if it is not. */
} rule;

/* The texts lie in the arena. JFR_INVALID says what is wrong with the file. */
jfr_status rule_read(rule *out, const char *name, const char *text, jfr_arena *arena,
                     jfr_error *err);

bool rule_explains(const rule *cause, const char *effect);

#endif
