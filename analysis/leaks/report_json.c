#include "analysis/leaks/wording.h"
#include "base/json.h"
#include "base/quantities.h"

enum {
    FORMAT_VERSION = 1,
    MAX_CONTENTS = 20,
};

typedef struct {
    const leak_analysis *analysis;
    jfr_json json;
    jfr_buffer text;
} json_report;

/* Writes what was put in report->text. */
static void put_made_text(json_report *report, const char *key)
{
    jfr_json_string(&report->json, key, jfr_buffer_string(&report->text));
    report->text.size = 0;
}

static void put_known(jfr_json *json, const char *key, bool known, int64_t value)
{
    if (known)
        jfr_json_signed(json, key, value);
    else
        jfr_json_null(json, key);
}

static void put_text_or_null(jfr_json *json, const char *key, const char *text)
{
    if (text)
        jfr_json_text(json, key, text);
    else
        jfr_json_null(json, key);
}

static void put_amount(jfr_json *json, const char *key, double amount)
{
    jfr_json_signed(json, key, round_clamped(amount));
}

static void put_process(json_report *report, const leak_process *process)
{
    jfr_json *json = &report->json;
    jfr_json_begin_object(json, NULL);
    put_known(json, "pid", process->pid != 0, process->pid);
    jfr_json_unsigned(json, "jvm", process->jvm);
    jfr_json_text(json, "source", live_source_name(process->source));
    put_text_or_null(json, "doubt", process->doubt);
    jfr_json_begin_array(json, "snapshots");
    for (size_t at = 0; at < process->snapshot_count; at++) {
        const leak_snapshot *snapshot =
            &report->analysis->snapshots.items[process->first_snapshot + at];
        jfr_json_begin_object(json, NULL);
        put_iso_time(&report->text, &(calendar){0}, snapshot->time_ns);
        put_made_text(report, "time");
        jfr_json_unsigned(json, "samples", snapshot->samples);
        put_amount(json, "amount", snapshot->amount);
        jfr_json_end_object(json);
    }
    jfr_json_end_array(json);
    jfr_json_end_object(json);
}

static void put_step_list(json_report *report, const char *key, leak_path path, size_t from,
                          size_t to)
{
    jfr_json_begin_array(&report->json, key);
    for (size_t at = from; at < to; at++) {
        put_step(&report->text, report->analysis, &path.steps[at]);
        put_made_text(report, NULL);
    }
    jfr_json_end_array(&report->json);
}

static void put_holder(json_report *report, const leak_group *group)
{
    leak_path path = leaks_path(report->analysis, group->path);
    if (path.length == 0) {
        jfr_json_null(&report->json, "holder");
        return;
    }
    jfr_json_begin_object(&report->json, "holder");
    put_steps(&report->text, report->analysis, path, group->holder_step, path.length);
    put_made_text(report, "text");
    put_step(&report->text, report->analysis, path.steps);
    put_made_text(report, "root");
    put_step_list(report, "via", path, 1, group->holder_step);
    put_step_list(report, "path", path, group->holder_step, path.length);
    jfr_json_end_object(&report->json);
}

static void put_stack(json_report *report, leak_stack stack, size_t wanted)
{
    jfr_json *json = &report->json;
    size_t shown = frames_to_show(stack, wanted);
    size_t application = first_frame_from(stack, ORIGIN_APPLICATION);
    jfr_json_unsigned(json, "framesOmitted", stack.depth - shown);
    jfr_json_begin_array(json, "stack");
    for (size_t at = 0; at < shown; at++) {
        jfr_json_begin_object(json, NULL);
        jfr_json_string(json, "method", leaks_string(report->analysis, stack.frames[at].method));
        put_known(json, "line", stack.frames[at].line > 0, stack.frames[at].line);
        jfr_json_bool(json, "application", at == application);
        jfr_json_end_object(json);
    }
    jfr_json_end_array(json);
}

static void put_growth(json_report *report, const leak_group *group)
{
    jfr_json *json = &report->json;
    jfr_json_key(json, "growthPerMinute");
    jfr_json_put_float(json->out, (float)group->growth_per_minute);
    jfr_json_begin_object(json, "ageSeconds");
    jfr_json_double(json, "min", (double)group->youngest_ns / 1e9);
    jfr_json_double(json, "median", (double)group->median_age_ns / 1e9);
    jfr_json_double(json, "max", (double)group->oldest_ns / 1e9);
    jfr_json_end_object(json);
    jfr_json_unsigned(json, "processCount", group->process_count);
    jfr_json_unsigned(json, "process", group->process);
    double amounts[MAX_SNAPSHOTS];
    history_of(report->analysis, group, amounts);
    jfr_json_begin_array(json, "history");
    for (size_t at = 0; at < report->analysis->processes.items[group->process].snapshot_count; at++)
        put_amount(json, NULL, amounts[at]);
    jfr_json_end_array(json);
}

static void put_site(json_report *report, uint32_t stack)
{
    if (!stack) {
        jfr_json_null(&report->json, "site");
        return;
    }
    put_leak_frame(&report->text, report->analysis,
                   site_frame(leaks_stack(report->analysis, stack)));
    put_made_text(report, "site");
}

static void put_contents(json_report *report, const leak_group *group)
{
    jfr_json *json = &report->json;
    const leak_content *contents = report->analysis->contents.items + group->first_content;
    jfr_json_unsigned(json, "contentCount", group->content_count);
    jfr_json_begin_array(json, "contents");
    for (size_t at = 0; at < JFR_MIN(group->content_count, MAX_CONTENTS); at++) {
        jfr_json_begin_object(json, NULL);
        jfr_json_string(json, "class", leaks_string(report->analysis, contents[at].class_name));
        put_site(report, contents[at].stack);
        jfr_json_bool(json, "existing", contents[at].is_existing);
        jfr_json_unsigned(json, "samples", contents[at].samples);
        put_amount(json, "amount", contents[at].amount);
        jfr_json_end_object(json);
    }
    jfr_json_end_array(json);
}

static void put_group(json_report *report, size_t index, size_t frames)
{
    const leak_analysis *analysis = report->analysis;
    const leak_group *group = &analysis->groups.items[index];
    leak_stack stack = leaks_stack(analysis, group->stack);
    jfr_json *json = &report->json;
    jfr_json_begin_object(json, NULL);
    jfr_json_unsigned(json, "rank", index + 1);
    jfr_json_text(json, "trend", trend_name(group->trend));
    jfr_json_bool(json, "leak", is_leak(group));
    jfr_json_text(json, "evidence", group->by_snapshots ? "snapshots" : "ages");
    jfr_json_string(json, "class", leaks_string(analysis, group->class_name));
    put_site(report, group->stack);
    put_group_name(&report->text, analysis, group);
    put_made_text(report, "name");
    put_text_or_null(json, "kind", holder_kind_name(group->kind));
    put_text_or_null(json, "advice", advice_for(group));
    jfr_json_begin_array(json, "caveats");
    if (missing_holder_text(group))
        jfr_json_text(json, NULL, missing_holder_text(group));
    jfr_json_end_array(json);
    put_amount(json, "existingAmount", group->existing_amount);
    put_contents(report, group);
    jfr_json_unsigned(json, "samples", group->samples);
    put_known(json, "estimatedBytes", analysis->weighted, group->weight);
    put_known(json, "sampledBytes", analysis->sized, group->size);
    put_growth(report, group);
    put_holder(report, group);
    jfr_json_unsigned(json, "stackCount", group->stack_count);
    put_stack(report, stack, frames);
    jfr_json_end_object(json);
}

static void put_document(jfr_json style, const leak_analysis *analysis, leak_report_limits limits)
{
    json_report report = {analysis, .json = style};
    jfr_json *json = &report.json;
    jfr_json_begin_object(json, NULL);
    jfr_json_signed(json, "version", FORMAT_VERSION);
    jfr_json_text(json, "verdict", leaks_verdict(analysis).name);
    double share = explained_share(analysis);
    if (share < 0)
        jfr_json_null(json, "explainedShare");
    else
        jfr_json_double(json, "explainedShare", share);
    jfr_json_text(json, "measure", analysis->weighted ? "estimatedBytes" : "samples");
    jfr_json_unsigned(json, "samples", analysis->sample_count);
    jfr_json_unsigned(json, "groupCount", analysis->groups.count);
    jfr_json_begin_array(json, "notes");
    JFR_VEC_FOR_EACH (note, &analysis->notes)
        jfr_json_string(json, NULL, leaks_string(analysis, *note));
    jfr_json_end_array(json);
    jfr_json_begin_array(json, "processes");
    JFR_VEC_FOR_EACH (process, &analysis->processes)
        put_process(&report, process);
    jfr_json_end_array(json);
    jfr_json_begin_array(json, "groups");
    for (size_t at = 0; at < JFR_MIN(analysis->groups.count, limits.groups); at++)
        put_group(&report, at, limits.frames);
    jfr_json_end_array(json);
    jfr_json_end_object(json);
    json->out->failed |= report.text.failed;
    jfr_buffer_free(&report.text);
}

void leaks_put_json(jfr_buffer *out, const leak_analysis *analysis, leak_report_limits limits)
{
    put_document((jfr_json){.out = out, .indented = true}, analysis, limits);
    jfr_buffer_put_u8(out, '\n');
}

bool leaks_has_groups(const leak_analysis *analysis)
{
    return analysis->groups.count > 0;
}
