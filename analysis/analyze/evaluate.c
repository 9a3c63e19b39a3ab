#include "analysis/analyze/evaluate.h"

#include "base/units.h"

#include <math.h>

enum {
    MAX_FINDINGS_OF_A_RULE = 3 /* In one JVM. */
};

/* What the rule that is being run has said of one JVM. */
typedef struct jvm_verdict {
    bool has_data;
    size_t finding_count;
    const char *subjects[MAX_FINDINGS_OF_A_RULE];
} jvm_verdict;

evaluation evaluation_of(sql_engine *engine, const jfr_dataset *dataset, const char *leaks_json)
{
    size_t jvm_count = dataset ? jfr_dataset_process_count(dataset) : 1;
    jvm_verdict *verdicts = calloc(jvm_count + 1, sizeof *verdicts);
    return (evaluation){engine,
                        dataset,
                        leaks_json,
                        verdicts,
                        .result = {.jvm_count = jvm_count},
                        .failed = !verdicts};
}

void evaluation_free(evaluation *self)
{
    free(self->verdicts);
    jfr_vec_free(&self->candidates);
    jfr_vec_free(&self->unevaluated);
    jfr_arena_free(&self->texts);
}

static bool is_in_range(const jfr_dataset *dataset, size_t process)
{
    const jfr_process *jvm = dataset ? jfr_dataset_process(dataset, process) : NULL;
    return !jvm || (jvm->start_ns <= dataset->to_ns && jvm->end_ns >= dataset->from_ns);
}

static int column_named(sqlite3_stmt *row, const char *name)
{
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        const char *given = sqlite3_column_name(row, column);
        if (given && strcmp(given, name) == 0)
            return column;
    }
    return -1;
}

const char *keep_text(evaluation *self, jfr_string text)
{
    const char *copy = text.size ? jfr_arena_copy(&self->texts, text.data, text.size) : "";
    self->failed |= !copy;
    return copy ? copy : "";
}

static jfr_string text_at(sqlite3_stmt *row, int column)
{
    return jfr_string_of(column < 0 ? NULL : (const char *)sqlite3_column_text(row, column));
}

static int64_t integer_named(sqlite3_stmt *row, const char *name)
{
    int column = column_named(row, name);
    return column < 0 ? 0 : sqlite3_column_int64(row, column);
}

/* Widens a range to whole milliseconds, and forgets one that is over half of the JVM's time. */
static void set_range(finding *found, const jfr_dataset *dataset, int64_t from_ns, int64_t to_ns)
{
    const int64_t ms = NS_PER_SECOND / 1000;
    const jfr_process *jvm = jfr_dataset_process(dataset, found->process);
    int64_t start_ns = JFR_MAX(jvm->start_ns, dataset->from_ns);
    int64_t end_ns = JFR_MIN(jvm->end_ns, dataset->to_ns);
    from_ns = JFR_MAX(from_ns, start_ns);
    to_ns = JFR_MIN(to_ns, end_ns);
    if (from_ns <= 0 || to_ns < from_ns || to_ns > INT64_MAX - ms ||
        (double)(to_ns - from_ns) > 0.5 * ((double)end_ns - (double)start_ns))
        return;
    found->from_ns = from_ns / ms * ms;
    found->to_ns = (to_ns / ms + 1) * ms;
}

static void add_candidate(evaluation *self, const rule *by, sqlite3_stmt *row, size_t jvm)
{
    jvm_verdict *verdict = &self->verdicts[jvm];
    jfr_string subject = text_at(row, column_named(row, "subject"));
    for (size_t at = 0; at < verdict->finding_count; at++) {
        if (jfr_string_is(subject, verdict->subjects[at]))
            return;
    }
    if (verdict->finding_count == MAX_FINDINGS_OF_A_RULE)
        return;
    double score = sqlite3_column_double(row, column_named(row, "score"));
    finding found = {
        .rule = by->name,
        .severity = (finding_severity)sqlite3_column_int(row, COLUMN_SEVERITY),
        .title = keep_text(self, text_at(row, COLUMN_TITLE)),
        .evidence = keep_text(self, text_at(row, COLUMN_EVIDENCE)),
        .advice = keep_text(self, text_at(row, COLUMN_ADVICE)),
        .command = keep_text(self, text_at(row, COLUMN_COMMAND)),
        .kind = by->fields[RULE_KIND] ? by->fields[RULE_KIND] : "",
        .chart = by->fields[RULE_CHART] ? by->fields[RULE_CHART] : "",
        .frame = keep_text(self, text_at(row, column_named(row, "frame"))),
        .process = jvm,
        .process_count = 1,
        .score = isfinite(score) ? score : 0,
    };
    if (self->dataset) {
        found.pid = jfr_dataset_process(self->dataset, jvm)->pid;
        set_range(&found, self->dataset, integer_named(row, "from_ns"),
                  integer_named(row, "to_ns"));
    }
    candidate next = {found, by, .subject = keep_text(self, subject)};
    verdict->subjects[verdict->finding_count++] = next.subject;
    self->failed |= !jfr_vec_push(&self->candidates, next);
}

/* With a rule, the rows are its results. Without, they only list the JVMs that have data. */
static jfr_status read_rows(evaluation *self, const char *query, const rule *by, jfr_error *err)
{
    sqlite3_stmt *row;
    JFR_TRY(sql_prepare(self->engine, query, &row, err));
    int leaks = sqlite3_bind_parameter_index(row, ":leaks");
    if (leaks > 0)
        sqlite3_bind_text(row, leaks, self->leaks_json, -1, SQLITE_STATIC);
    int jvm_column = column_named(row, "jvm");
    jfr_status status;
    while ((status = sql_step(self->engine, row, err)) == JFR_OK) {
        size_t jvm = (size_t)sqlite3_column_int64(row, jvm_column);
        if (jvm >= self->result.jvm_count || sqlite3_column_type(row, jvm_column) == SQLITE_NULL ||
            !is_in_range(self->dataset, jvm))
            continue;
        self->verdicts[jvm].has_data = true;
        if (by && sqlite3_column_type(row, COLUMN_SEVERITY) != SQLITE_NULL)
            add_candidate(self, by, row, jvm);
    }
    sqlite3_finalize(row);
    return status == JFR_END ? JFR_OK : status;
}

static void add_unevaluated(evaluation *self, const rule *which, const char *reason, size_t count)
{
    if (count > 0)
        self->failed |=
            !jfr_vec_push(&self->unevaluated, (unevaluated_rule){which->name, reason, count});
}

static void count_verdicts(evaluation *self, const rule *which)
{
    size_t in_range = 0, evaluated = 0;
    for (size_t jvm = 0; jvm < self->result.jvm_count; jvm++) {
        in_range += is_in_range(self->dataset, jvm);
        evaluated += self->verdicts[jvm].has_data;
    }
    if (in_range == 0)
        add_unevaluated(self, which, "the range of time lies outside the recording",
                        self->result.jvm_count);
    add_unevaluated(self, which,
                    self->dataset ? which->reason : "it takes a recording, not stacks alone",
                    in_range - evaluated);
    if (evaluated == 0)
        return;
    self->result.evaluated_count++;
    bool is_about_jvm = strncmp(which->name, "recording.", strlen("recording.")) != 0;
    bool can_reach = false;
    for (int severity = FINDING_CRITICAL; severity >= FINDING_INFO; severity--) {
        can_reach |= is_about_jvm && which->fields[RULE_INFO + severity];
        self->result.can_reach[severity] |= can_reach;
    }
}

void skip_rule(evaluation *self, const rule *which, const char *reason)
{
    add_unevaluated(self, which, keep_text(self, jfr_string_of(reason)), self->result.jvm_count);
}

void evaluate_rule(evaluation *self, const rule *which)
{
    if (self->failed)
        return;
    memset(self->verdicts, 0, self->result.jvm_count * sizeof *self->verdicts);
    size_t candidate_count = self->candidates.count;
    jfr_error err;
    jfr_status status = which->recorded ? read_rows(self, which->recorded, NULL, &err) : JFR_OK;
    if (status == JFR_OK)
        status = read_rows(self, which->statement, which, &err);
    if (status == JFR_OK) {
        count_verdicts(self, which);
        return;
    }
    /* Such as a sum that overflows in a damaged file. The other rules still count. */
    self->failed |= status == JFR_NOMEM;
    self->candidates.count = candidate_count;
    jfr_error_prefix(&err, "its query failed");
    skip_rule(self, which, err.message);
}
