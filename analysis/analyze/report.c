/* Findings as text and as JSON. */
#include "analysis/analyze.h"
#include "base/quantities.h"
#include "base/visible.h"

#include <inttypes.h>

enum {
    LINE_WIDTH = 100,
    FIELD_INDENT = 13,
};

const char *finding_severity_name(finding_severity severity)
{
    static const char *const names[] = {"info", "warning", "critical"};
    return names[severity];
}

static void put_text_or_null(jfr_json *json, const char *key, const char *text)
{
    jfr_json_text(json, key, *text ? text : NULL);
}

static void put_time_or_null(jfr_json *json, const char *key, int64_t time_ns)
{
    if (time_ns == 0) {
        jfr_json_null(json, key);
        return;
    }
    jfr_json_key(json, key);
    jfr_buffer_put_u8(json->out, '"');
    put_iso_time(json->out, &(calendar){0}, time_ns);
    jfr_buffer_put_u8(json->out, '"');
}

static void put_summary_json(jfr_json *json, const finding *found)
{
    jfr_json_text(json, "rule", found->rule);
    jfr_json_text(json, "severity", finding_severity_name(found->severity));
    jfr_json_text(json, "title", found->title);
    jfr_json_text(json, "evidence", found->evidence);
}

static void put_finding_json(jfr_json *json, const finding *found)
{
    jfr_json_begin_object(json, NULL);
    put_summary_json(json, found);
    jfr_json_text(json, "advice", found->advice);
    jfr_json_text(json, "command", found->command);
    put_text_or_null(json, "frame", found->frame);
    put_text_or_null(json, "kind", found->kind);
    put_text_or_null(json, "chart", found->chart);
    put_time_or_null(json, "from", found->from_ns);
    put_time_or_null(json, "to", found->to_ns);
    jfr_json_unsigned(json, "jvm", found->process);
    if (found->pid != 0)
        jfr_json_signed(json, "pid", found->pid);
    else
        jfr_json_null(json, "pid");
    jfr_json_unsigned(json, "jvmCount", found->process_count);
    jfr_json_begin_array(json, "explains");
    for (const finding *effect = found->effects; effect; effect = effect->next_effect) {
        jfr_json_begin_object(json, NULL);
        put_summary_json(json, effect);
        jfr_json_end_object(json);
    }
    jfr_json_end_array(json);
    jfr_json_end_object(json);
}

void analysis_put_json(jfr_json *json, const analysis_result *result)
{
    jfr_json_begin_array(json, "findings");
    for (size_t at = 0; at < result->finding_count; at++)
        put_finding_json(json, &result->findings[at]);
    jfr_json_end_array(json);
    jfr_json_begin_array(json, "notEvaluated");
    for (size_t at = 0; at < result->unevaluated_count; at++) {
        jfr_json_begin_object(json, NULL);
        jfr_json_text(json, "rule", result->unevaluated[at].rule);
        jfr_json_text(json, "reason", result->unevaluated[at].reason);
        jfr_json_unsigned(json, "jvmCount", result->unevaluated[at].process_count);
        jfr_json_end_object(json);
    }
    jfr_json_end_array(json);
}

/* Goes on from *column, and breaks lines between words. */
static void put_wrapped(jfr_buffer *out, const char *text, size_t *column, size_t indent)
{
    for (; *text; text += strspn(text, " ")) {
        jfr_string word = {text, strcspn(text, " ")};
        if (*column > indent && *column + 1 + word.size > LINE_WIDTH) {
            jfr_buffer_printf(out, "\n%*s", (int)indent, "");
            *column = indent;
        } else if (*column > indent) {
            jfr_buffer_put_u8(out, ' ');
            ++*column;
        }
        *column += jfr_buffer_put_visible(out, word);
        text += word.size;
    }
}

static void put_label(jfr_buffer *out, const char *label)
{
    jfr_buffer_printf(out, "   %-*s", FIELD_INDENT - 3, label);
}

static void put_field(jfr_buffer *out, const char *label, const char *text)
{
    if (!*text)
        return;
    size_t column = FIELD_INDENT;
    put_label(out, label);
    put_wrapped(out, text, &column, FIELD_INDENT);
    jfr_buffer_put_u8(out, '\n');
}

static void put_place(jfr_buffer *out, const finding *found, size_t jvm_count)
{
    if (jvm_count > 1) {
        put_label(out, "JVM");
        jfr_buffer_printf(out, "number %zu", found->process);
        if (found->pid != 0)
            jfr_buffer_printf(out, ", pid %" PRId64, found->pid);
        if (found->process_count > 1)
            jfr_buffer_printf(out, ", the worst of %zu with this finding", found->process_count);
        jfr_buffer_put_u8(out, '\n');
    }
    if (found->to_ns != 0) {
        put_label(out, "When");
        put_java_time(out, &(calendar){0}, found->from_ns);
        jfr_buffer_put_text(out, ", for ");
        put_rounded_duration(out, found->to_ns - found->from_ns);
        jfr_buffer_put_u8(out, '\n');
    }
}

static void put_finding_text(jfr_buffer *out, const finding *found, size_t jvm_count)
{
    jfr_buffer_printf(out, "%s: ", finding_severity_name(found->severity));
    jfr_buffer_put_visible(out, jfr_string_of(found->title));
    jfr_buffer_printf(out, " (%s)\n", found->rule);
    put_field(out, "Evidence", found->evidence);
    put_field(out, "Code", found->frame);
    put_place(out, found, jvm_count);
    for (const finding *effect = found->effects; effect; effect = effect->next_effect)
        put_field(out, effect == found->effects ? "Explains" : "", effect->title);
    put_field(out, "Advice", found->advice);
    put_label(out, "More");
    jfr_buffer_put_visible(out, jfr_string_of(found->command));
    jfr_buffer_put_u8(out, '\n');
}

static bool have_same_reason(const unevaluated_rule *a, const unevaluated_rule *b)
{
    return a->process_count == b->process_count && strcmp(a->reason, b->reason) == 0;
}

/* One line for the rules that share a reason, where the first of them stands. */
static void put_unevaluated(jfr_buffer *out, const analysis_result *result, size_t index)
{
    const unevaluated_rule *all = result->unevaluated, *first = &all[index];
    for (size_t at = 0; at < index; at++) {
        if (have_same_reason(&all[at], first))
            return;
    }
    jfr_buffer line = {0};
    for (size_t at = index; at < result->unevaluated_count; at++) {
        if (have_same_reason(&all[at], first))
            jfr_buffer_printf(&line, "%s%s", at > index ? ", " : "", all[at].rule);
    }
    if (first->process_count < result->jvm_count)
        jfr_buffer_printf(&line, " (in %zu of %zu JVMs)", first->process_count, result->jvm_count);
    jfr_buffer_printf(&line, ": %s", first->reason);
    size_t column = 3;
    jfr_buffer_put_text(out, "   ");
    put_wrapped(out, jfr_buffer_text(&line), &column, 7);
    jfr_buffer_put_u8(out, '\n');
    out->failed |= line.failed;
    jfr_buffer_free(&line);
}

void analysis_put_text(jfr_buffer *out, const analysis_result *result)
{
    size_t jvm_count = result->jvm_count;
    jfr_buffer_printf(out, "%zu finding%s in %zu JVM%s; %zu of %zu rules had data.\n",
                      result->finding_count, result->finding_count == 1 ? "" : "s", jvm_count,
                      jvm_count == 1 ? "" : "s", result->evaluated_count, result->rule_count);
    for (size_t at = 0; at < result->finding_count; at++) {
        jfr_buffer_printf(out, "\n%zu. ", at + 1);
        put_finding_text(out, &result->findings[at], jvm_count);
    }
    if (result->unevaluated_count > 0)
        jfr_buffer_put_text(out, "\nNot evaluated:\n");
    for (size_t at = 0; at < result->unevaluated_count; at++)
        put_unevaluated(out, result, at);
}

void analysis_put_document(jfr_buffer *out, const analysis_result *result)
{
    jfr_json json = {.out = out, .indented = true};
    jfr_json_begin_object(&json, NULL);
    jfr_json_signed(&json, "version", 1);
    jfr_json_unsigned(&json, "jvmCount", result->jvm_count);
    jfr_json_unsigned(&json, "ruleCount", result->rule_count);
    analysis_put_json(&json, result);
    jfr_json_end_object(&json);
    jfr_buffer_put_u8(out, '\n');
}
