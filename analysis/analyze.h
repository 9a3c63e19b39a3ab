/* What is wrong in a set of recordings, as ranked findings. Make an analysis, scan the recordings
 * with its visitors, beside any others, and finish it. The rules are the files in analysis/rules/,
 * and docs/analyze.md lists them. */
#ifndef JFRKIT_ANALYSIS_ANALYZE_H
#define JFRKIT_ANALYSIS_ANALYZE_H

#include "base/json.h"
#include "dataset/dataset.h"
#include "profile/profile.h"

typedef struct rule_analysis rule_analysis;
struct sql_engine;
struct leak_analysis;

typedef enum {
    FINDING_INFO,
    FINDING_WARNING,
    FINDING_CRITICAL,
} finding_severity;

/* Texts are UTF-8 and may hold any name from the recording, but no secret. None is NULL: what does
 * not apply is empty. */
typedef struct finding {
    const char *rule; /* "gc.pauses" */
    finding_severity severity;
    const char *title, *evidence, *advice;
    const char *command; /* Shows more. */
    /* Where to look. */
    const char *kind;       /* Of the profile, as kind_name() gives it. */
    const char *chart;      /* "cpu", "heap", "pauses", "allocation", "threads" or "waiting" */
    const char *frame;      /* The method responsible: com.acme.Cache.put */
    int64_t from_ns, to_ns; /* Since the epoch. Both 0 for the whole recording. */
    size_t process;         /* Where it is worst, as jfr_dataset_process() takes it. */
    int64_t pid;            /* Of that process, or 0. */
    size_t process_count;   /* Of those with this finding. */
    double score;           /* Ranks findings of one severity: about the share of time lost. */
    /* Findings that follow from this one, and are listed nowhere else. */
    const struct finding *effects, *next_effect;
} finding;

typedef struct {
    const char *rule;
    const char *reason; /* What is missing, and the setting that records it. */
    size_t process_count;
} unevaluated_rule;

typedef struct {
    const finding *findings; /* Most severe first. */
    size_t finding_count;
    const unevaluated_rule *unevaluated;
    size_t unevaluated_count;
    size_t jvm_count, rule_count;
    size_t evaluated_count; /* Of the rules with data for at least one JVM. */
    /* Whether any rule about the JVM, not the recording, was evaluated and can reach a severity. */
    bool can_reach[FINDING_CRITICAL + 1];
} analysis_result;

/* The KIND_BITs of the samples that rules read. */
#define RULE_ANALYSIS_KINDS (KIND_BIT(KIND_CPU) | KIND_BIT(KIND_CPU_TIME) | KIND_BIT(KIND_ALLOC))

/* Zero means default. A caller whose scan gathers samples or leaks anyway lends them, which saves
 * the work, and finishes them before the analysis. */
typedef struct {
    /* With RULE_ANALYSIS_KINDS and KEY_PROCESS, neither filtered nor transformed. */
    const profile *samples;
    const struct leak_analysis *leaks;
    bool hides_folders; /* Commands name a file without its folder. */
    /* Declares the caller's own queries, so that their events are decoded in the same pass. */
    jfr_status (*declare_more)(struct sql_engine *engine, jfr_error *err);
} rule_analysis_options;

/* The dataset must stay open until the analysis is finished. options may be NULL. For samples that
 * came from text, lend those, give no dataset, and finish with no scan. */
jfr_status rule_analysis_new(rule_analysis **out, jfr_dataset *dataset,
                             const rule_analysis_options *options, jfr_error *err);
void rule_analysis_free(rule_analysis *analysis);

enum {
    RULE_ANALYSIS_MAX_VISITORS = 4
};

/* Copies the visitors for one scan, and gives their number. */
size_t rule_analysis_visitors(rule_analysis *analysis,
                              jfr_visitor visitors[RULE_ANALYSIS_MAX_VISITORS]);

/* After the scan: runs the rules. The result lasts as long as the analysis. */
jfr_status rule_analysis_finish(rule_analysis *analysis, analysis_result *result, jfr_error *err);

/* Its two steps. The second reads the dataset, but no longer the samples and leaks that were lent.
 */
jfr_status rule_analysis_end_scan(rule_analysis *analysis, jfr_error *err);
jfr_status rule_analysis_evaluate(rule_analysis *analysis, analysis_result *result, jfr_error *err);

/* For those queries, once the scan is ended. NULL if the events outgrew its memory. */
struct sql_engine *rule_analysis_engine(rule_analysis *analysis);
/* All three steps, for a scan that has no other visitors. Free *out either way. */
static inline jfr_status rule_analysis_run(rule_analysis **out, jfr_dataset *dataset,
                                           analysis_result *result, jfr_error *err)
{
    jfr_visitor visitors[RULE_ANALYSIS_MAX_VISITORS];
    JFR_TRY(rule_analysis_new(out, dataset, NULL, err));
    JFR_TRY(jfr_dataset_scan(dataset, visitors, rule_analysis_visitors(*out, visitors), err));
    return rule_analysis_finish(*out, result, err);
}

const char *finding_severity_name(finding_severity severity); /* "warning" */

/* The members "findings" and "notEvaluated" of an object that the caller has begun. */
void analysis_put_json(jfr_json *json, const analysis_result *result);
void analysis_put_document(jfr_buffer *out, const analysis_result *result);
void analysis_put_text(jfr_buffer *out, const analysis_result *result);

#endif
