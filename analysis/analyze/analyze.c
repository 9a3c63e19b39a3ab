/* Gathers, in one scan, all that the rules' queries read, and then runs them. */
#include "analysis/analyze/command.h"
#include "analysis/analyze/evaluate.h"
#include "analysis/analyze/short_stacks.h"
#include "analysis/analyze/stretches.h"
#include "analysis/leaks/leaks.h"

#include <stdatomic.h>

enum {
    LEAK_GROUPS = 40, /* Those that grow come first. */
    LEAK_FRAMES = 1,
};

/* The files of analysis/rules/. One whose name has no dot defines tables that the rules share. */
extern const sql_file rule_files[];

struct rule_analysis {
    jfr_dataset *dataset;
    rule_analysis_options options;
    jfr_arena texts;
    JFR_VEC(rule) rules;

    sql_engine *engine;
    jfr_visitor engine_visitor;
    atomic_bool has_too_many_events;
    stretch_list stretches;
    /* Those that the caller does not lend. */
    leak_analysis *leaks;
    profile *samples;
    collect_options collect;
    collector *collector;

    profile *short_samples;
    jfr_buffer leaks_json;
    evaluation evaluated;
    finding_list findings;
};

static bool is_rule(const sql_file *file)
{
    return strchr(file->name, '.') != NULL;
}

/* Each statement apart, so that a table has only the columns that its own statement names; and with
 * no *, which would ask for all columns, though a rule uses it on subqueries only. */
static jfr_status declare(rule_analysis *self, const char *script, jfr_error *err)
{
    char *copy = strdup(script);
    if (!copy)
        return jfr_fail_nomem(err);
    for (char *star = copy; (star = strchr(star, '*'));)
        *star = ' ';
    jfr_status status = JFR_OK;
    for (char *statement = copy, *end; statement && status == JFR_OK; statement = end) {
        end = strstr(statement, ";\n");
        if (end)
            *end++ = '\0';
        status = sql_declare(self->engine, statement, err);
    }
    free(copy);
    return status;
}

static jfr_status declare_rule(rule_analysis *self, const sql_file *file, jfr_error *err)
{
    rule next;
    JFR_TRY(rule_read(&next, file->name, file->text, &self->texts, err));
    JFR_TRY(declare(self, next.statement, err));
    if (next.recorded)
        JFR_TRY(declare(self, next.recorded, err));
    return jfr_vec_push(&self->rules, next) ? JFR_OK : jfr_fail_nomem(err);
}

static jfr_status set_up(rule_analysis *self, jfr_error *err)
{
    JFR_TRY(sql_engine_new(&self->engine, &(sql_options){.keeps_configuration = true}, err));
    for (const sql_file *file = rule_files; file->name; file++) {
        jfr_status status =
            is_rule(file) ? declare_rule(self, file, err) : declare(self, file->text, err);
        if (status != JFR_OK) {
            jfr_error_prefix(err, "rule %s", file->name);
            return status;
        }
    }
    if (self->options.declare_more)
        JFR_TRY(self->options.declare_more(self->engine, err));
    if (!self->dataset)
        return JFR_OK;
    self->engine_visitor = sql_visitor(self->engine, self->dataset);
    if (!self->options.leaks) {
        self->options.leaks = self->leaks = leak_analysis_new(&(leak_options){.quick = true});
        if (!self->leaks)
            return jfr_fail_nomem(err);
    }
    if (self->options.samples)
        return JFR_OK;
    self->options.samples = self->samples = profile_new();
    if (!self->samples)
        return jfr_fail_nomem(err);
    self->collect = (collect_options){
        .kinds = RULE_ANALYSIS_KINDS, .key_fields = KEY_PROCESS, .style = {.dot = true}};
    return collector_new(&self->collector, self->samples, self->dataset, &self->collect, err);
}

jfr_status rule_analysis_new(rule_analysis **out, jfr_dataset *dataset,
                             const rule_analysis_options *options, jfr_error *err)
{
    rule_analysis *self = *out = calloc(1, sizeof *self);
    if (!self)
        return jfr_fail_nomem(err);
    self->dataset = dataset;
    if (options)
        self->options = *options;
    jfr_status status = set_up(self, err);
    if (status != JFR_OK) {
        rule_analysis_free(self);
        *out = NULL;
    }
    return status;
}

void rule_analysis_free(rule_analysis *self)
{
    if (!self)
        return;
    sql_engine_free(self->engine);
    if (self->collector)
        collector_free(self->collector);
    profile_free(self->samples);
    profile_free(self->short_samples);
    leak_analysis_free(self->leaks);
    jfr_buffer_free(&self->leaks_json);
    evaluation_free(&self->evaluated);
    jfr_vec_free(&self->stretches);
    jfr_vec_free(&self->rules);
    jfr_vec_free(&self->findings);
    jfr_arena_free(&self->texts);
    free(self);
}

/* The engine's visitor, but events that outgrow its memory do not end a scan that others share. */

static jfr_status work(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                       void **result, jfr_error *err)
{
    rule_analysis *self = context;
    const jfr_visitor *engine = &self->engine_visitor;
    if (self->has_too_many_events)
        return JFR_OK;
    jfr_status status = engine->work(engine->context, chunk, worker, result, err);
    if (status != JFR_LIMIT)
        return status;
    self->has_too_many_events = true;
    return JFR_OK;
}

static jfr_status merge(void *context, const jfr_dataset_chunk *chunk, void *result, jfr_error *err)
{
    rule_analysis *self = context;
    const jfr_visitor *engine = &self->engine_visitor;
    if (!stretches_add(&self->stretches, chunk))
        return jfr_fail_nomem(err);
    return self->has_too_many_events ? JFR_OK : engine->merge(engine->context, chunk, result, err);
}

static void release(void *context, void *result)
{
    const jfr_visitor *engine = &((rule_analysis *)context)->engine_visitor;
    engine->release(engine->context, result);
}

size_t rule_analysis_visitors(rule_analysis *self, jfr_visitor visitors[RULE_ANALYSIS_MAX_VISITORS])
{
    size_t count = 0;
    visitors[count++] = (jfr_visitor){work, merge, release, self};
    if (self->collector)
        visitors[count++] = collector_visitor(self->collector);
    if (self->leaks)
        visitors[count++] = *leak_analysis_visitor(self->leaks);
    return count;
}

static jfr_status define_tables(rule_analysis *self, jfr_error *err)
{
    if (self->has_too_many_events)
        return jfr_fail(err, JFR_LIMIT, "there are too many events; choose a shorter time");
    JFR_TRY(stretches_publish(&self->stretches, self->engine, err));
    for (const sql_file *file = rule_files; file->name; file++) {
        if (!is_rule(file))
            JFR_TRY(sql_define(self->engine, file->text, err));
    }
    return JFR_OK;
}

static void run_rules(rule_analysis *self)
{
    jfr_error err;
    jfr_status status = define_tables(self, &err);
    self->evaluated.failed |= status == JFR_NOMEM;
    JFR_VEC_FOR_EACH (each, &self->rules) {
        if (status == JFR_OK)
            evaluate_rule(&self->evaluated, each);
        else
            skip_rule(&self->evaluated, each, err.message);
    }
}

static void fill_in_commands(rule_analysis *self)
{
    jfr_buffer text = {0};
    JFR_VEC_FOR_EACH (found, &self->findings) {
        text.size = 0;
        put_command(&text, found, self->dataset, self->options.hides_folders);
        found->command = keep_text(&self->evaluated, jfr_buffer_string(&text));
    }
    self->evaluated.failed |= text.failed;
    jfr_buffer_free(&text);
}

/* Without the collector's notes, which are about graphs that nobody asked for. */
static jfr_status finish_samples(rule_analysis *self, jfr_error *err)
{
    jfr_listener listener = self->dataset->listener;
    self->dataset->listener = (jfr_listener){0};
    jfr_status status = collector_finish(self->collector, err);
    self->dataset->listener = listener;
    collector_free(self->collector);
    self->collector = NULL;
    return status;
}

jfr_status rule_analysis_end_scan(rule_analysis *self, jfr_error *err)
{
    if (self->collector)
        JFR_TRY(finish_samples(self, err));
    if (self->leaks)
        JFR_TRY(leak_analysis_finish(self->leaks, self->dataset, err));
    if (self->options.leaks)
        leaks_put_json(&self->leaks_json, self->options.leaks,
                       (leak_report_limits){LEAK_GROUPS, LEAK_FRAMES});
    else
        jfr_buffer_put_text(&self->leaks_json, "{}");
    if (self->has_too_many_events)
        return JFR_OK;
    if (self->dataset)
        stretches_finish(&self->stretches, self->dataset);
    JFR_TRY(sql_finish(self->engine, err));
    self->short_samples =
        with_short_stacks(self->options.samples, RULE_ANALYSIS_KINDS | KIND_BIT(KIND_TEXT));
    sql_set_samples(self->engine, self->short_samples);
    return self->short_samples ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status rule_analysis_evaluate(rule_analysis *self, analysis_result *result, jfr_error *err)
{
    evaluation *done = &self->evaluated;
    *done = evaluation_of(self->engine, self->dataset, jfr_buffer_text(&self->leaks_json));
    run_rules(self);
    done->failed |= !rank_findings(&self->findings, &done->candidates);
    fill_in_commands(self);
    if (done->failed || self->leaks_json.failed)
        return jfr_fail_nomem(err);
    *result = done->result;
    result->findings = self->findings.items;
    result->finding_count = self->findings.count;
    result->unevaluated = done->unevaluated.items;
    result->unevaluated_count = done->unevaluated.count;
    result->rule_count = self->rules.count;
    return JFR_OK;
}

jfr_status rule_analysis_finish(rule_analysis *self, analysis_result *result, jfr_error *err)
{
    JFR_TRY(rule_analysis_end_scan(self, err));
    return rule_analysis_evaluate(self, result, err);
}

sql_engine *rule_analysis_engine(rule_analysis *self)
{
    return self->has_too_many_events ? NULL : self->engine;
}
