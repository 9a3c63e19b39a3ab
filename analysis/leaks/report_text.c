#include "analysis/leaks/wording.h"
#include "base/quantities.h"
#include "base/units.h"
#include "base/visible.h"

#include <inttypes.h>

enum {
    HISTORY_POINTS = 8,
    PROCESSES_LISTED = 5,
    CONTENTS_LISTED = 4,
};

#define CONTINUED "               "

typedef struct {
    const leak_analysis *analysis;
    jfr_buffer *out;
    size_t line_start;
} text_report;

static void end_line(text_report *report)
{
    jfr_buffer_make_visible(report->out, report->line_start);
    jfr_buffer_put_u8(report->out, '\n');
    report->line_start = report->out->size;
}

static void put_count(jfr_buffer *out, uint64_t count, const char *noun)
{
    jfr_buffer_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void put_amount(text_report *report, double amount)
{
    if (report->analysis->weighted)
        jfr_put_size(report->out, amount);
    else
        put_count(report->out, (uint64_t)amount, "sample");
}

static void put_rate(text_report *report, const leak_group *group)
{
    jfr_buffer_put_text(report->out, " by ");
    if (report->analysis->weighted)
        jfr_put_size(report->out, group->growth_per_minute);
    else
        jfr_buffer_printf(report->out,
                          group->growth_per_minute < 100 ? "%.3g samples" : "%.0f samples",
                          group->growth_per_minute);
    jfr_buffer_put_text(report->out, " a minute");
}

static void put_verdict(text_report *report)
{
    const leak_analysis *analysis = report->analysis;
    leak_verdict verdict = leaks_verdict(analysis);
    jfr_buffer_printf(report->out, "Verdict: %s", verdict.name);
    if (verdict.fastest_per_minute > 0) {
        jfr_buffer_put_text(report->out, ". Fastest is ");
        put_group_name(report->out, analysis, analysis->groups.items);
        jfr_buffer_put_text(report->out, ",");
        put_rate(report, analysis->groups.items);
    } else if (verdict.doubt) {
        jfr_buffer_printf(report->out, ", as %s", verdict.doubt);
    }
    end_line(report);
}

static void put_process(text_report *report, uint32_t number)
{
    const leak_process *process = &report->analysis->processes.items[number];
    const leak_snapshot *latest = latest_snapshot(report->analysis, number);
    jfr_buffer *out = report->out;
    if (process->pid)
        jfr_buffer_printf(out, "JVM %" PRId64 ": ", process->pid);
    put_count(out, process->snapshots_taken, "snapshot");
    jfr_buffer_printf(out, " of %s; the latest, at ", live_source_name(process->source));
    put_java_time(out, &(calendar){0}, latest->time_ns - latest->time_ns % NS_PER_SECOND);
    jfr_buffer_put_text(out, ", has ");
    put_count(out, latest->samples, "sample");
    if (report->analysis->weighted) {
        jfr_buffer_put_text(out, " for an estimated ");
        jfr_put_size(out, latest->amount);
    }
    if (process->latest.reason)
        jfr_buffer_printf(out, " (reason: %s)",
                          leaks_string(report->analysis, process->latest.reason).data);
    end_line(report);
}

static void put_title(text_report *report, const leak_group *group, size_t rank)
{
    const leak_analysis *analysis = report->analysis;
    jfr_buffer_printf(report->out, "%zu. ", rank);
    put_group_name(report->out, analysis, group);
    end_line(report);
    if (!holder_kind_name(group->kind))
        return;
    jfr_buffer_printf(report->out, "   Kind        %s", holder_kind_name(group->kind));
    if (advice_for(group))
        jfr_buffer_printf(report->out, ": %s", advice_for(group));
    end_line(report);
}

static void put_trend(text_report *report, const leak_group *group)
{
    jfr_buffer *out = report->out;
    jfr_buffer_printf(out, "   Trend       %s", trend_name(group->trend));
    if (group->trend == TREND_GROWING)
        put_rate(report, group);
    if (group->trend == TREND_RECENT)
        jfr_buffer_put_text(out, ": too young to tell");
    else if (group->trend == TREND_UNKNOWN)
        jfr_buffer_put_text(out, ": too few samples to tell");
    else if (!group->by_snapshots && group->existing_amount >= group->amount)
        jfr_buffer_put_text(out, " as far as one snapshot can tell");
    else if (!group->by_snapshots)
        jfr_buffer_put_text(out, ", judged by ages");
    else if (group->trend == TREND_STABLE && group->turns_over)
        jfr_buffer_put_text(out, ": it replaces its objects, as a full cache does");
    end_line(report);
}

static void put_history(text_report *report, const leak_group *group)
{
    size_t count = report->analysis->processes.items[group->process].snapshot_count;
    if (count < 2)
        return;
    double amounts[MAX_SNAPSHOTS];
    history_of(report->analysis, group, amounts);
    size_t shown = JFR_MIN(count, HISTORY_POINTS);
    jfr_buffer_put_text(report->out, "   History     ");
    for (size_t at = 0; at < shown; at++) {
        double amount = amounts[at * (count - 1) / (shown - 1)];
        jfr_buffer_put_text(report->out, at ? ", " : "");
        if (report->analysis->weighted)
            jfr_put_size(report->out, amount);
        else
            jfr_buffer_printf(report->out, "%.0f%s", amount, at + 1 == shown ? " samples" : "");
    }
    end_line(report);
}

static void put_size_and_ages(text_report *report, const leak_group *group)
{
    jfr_buffer *out = report->out;
    jfr_buffer_put_text(out, "   Size        ");
    if (report->analysis->weighted) {
        jfr_put_size(out, (double)group->weight);
        jfr_buffer_printf(out, "%s estimated, from ",
                          group->kind == HOLDER_DIRECT_BUFFERS ? " of native memory" : "");
    }
    put_count(out, group->samples, "sample");
    if (!report->analysis->weighted && report->analysis->sized) {
        jfr_buffer_put_text(out, ", ");
        jfr_put_size(out, (double)group->size);
        jfr_buffer_put_text(out, " sampled");
    }
    if (report->analysis->processes.count > 1) {
        jfr_buffer_put_text(out, " in ");
        put_count(out, group->process_count, "JVM");
    }
    end_line(report);
    if (group->kind == HOLDER_DIRECT_BUFFERS)
        return;
    jfr_buffer_put_text(out, "   Age         ");
    if (group->existing_amount > 0) {
        jfr_buffer_printf(out, "%.0f%% is older than the recording",
                          100 * group->existing_amount / group->amount);
        end_line(report);
        return;
    }
    put_rounded_duration(out, group->youngest_ns);
    if (group->samples > 1) {
        jfr_buffer_put_text(out, " to ");
        put_rounded_duration(out, group->oldest_ns);
        jfr_buffer_put_text(out, ", median ");
        put_rounded_duration(out, group->median_age_ns);
    }
    end_line(report);
}

static void put_contents(text_report *report, const leak_group *group)
{
    const leak_content *contents = report->analysis->contents.items + group->first_content;
    for (size_t at = 0; group->holder && at < JFR_MIN(group->content_count, CONTENTS_LISTED);
         at++) {
        jfr_buffer_put_text(report->out, at == 0 ? "   Contents    " : CONTINUED);
        put_amount(report, contents[at].amount);
        jfr_buffer_put_text(report->out, " of ");
        put_content(report->out, report->analysis, contents[at].class_name, contents[at].stack);
        if (contents[at].is_existing)
            jfr_buffer_put_text(report->out, " from before the recording");
        end_line(report);
    }
    if (group->content_count > CONTENTS_LISTED) {
        jfr_buffer_printf(report->out, CONTINUED "... %zu more",
                          group->content_count - CONTENTS_LISTED);
        end_line(report);
    }
}

static void put_holder(text_report *report, const leak_group *group)
{
    leak_path path = leaks_path(report->analysis, group->path);
    if (path.length == 0 && !missing_holder_text(group))
        return;
    jfr_buffer_put_text(report->out, "   Held by     ");
    if (path.length == 0)
        jfr_buffer_put_text(report->out, missing_holder_text(group));
    put_steps(report->out, report->analysis, path, group->holder_step, path.length);
    end_line(report);
    if (group->holder_step > 0) {
        jfr_buffer_put_text(report->out, "   GC root     ");
        put_steps(report->out, report->analysis, path, 0, group->holder_step);
        end_line(report);
    }
}

/* Of a long way down to the application, only its two ends are shown. */
static void put_stack(text_report *report, const leak_group *group, size_t wanted)
{
    leak_stack stack = leaks_stack(report->analysis, group->stack);
    size_t shown = frames_to_show(stack, wanted);
    size_t application = first_frame_from(stack, ORIGIN_APPLICATION);
    for (size_t at = 0; at < shown; at++) {
        jfr_buffer_put_text(report->out, at == 0 ? "   Allocated   " : CONTINUED);
        if (at == wanted && at + 2 < shown) {
            jfr_buffer_printf(report->out, "... %zu frames", application - at);
            at = application - 1;
        } else {
            put_leak_frame(report->out, report->analysis, stack.frames[at]);
            jfr_buffer_put_text(report->out, at == application ? "  <-- application" : "");
        }
        end_line(report);
    }
    if (shown < stack.depth) {
        jfr_buffer_printf(report->out, CONTINUED "... %zu more", stack.depth - shown);
        end_line(report);
    }
    if (group->stack_count > 1) {
        jfr_buffer_printf(report->out, CONTINUED "(the most common of %" PRIu32 " stacks)",
                          group->stack_count);
        end_line(report);
    }
}

void leaks_put_text(jfr_buffer *out, const leak_analysis *analysis, leak_report_limits limits)
{
    text_report report = {analysis, out, out->size};
    put_verdict(&report);
    for (uint32_t at = 0; at < JFR_MIN(analysis->processes.count, PROCESSES_LISTED); at++)
        put_process(&report, at);
    if (analysis->processes.count > PROCESSES_LISTED) {
        jfr_buffer_printf(out, "... and %zu more JVMs",
                          analysis->processes.count - PROCESSES_LISTED);
        end_line(&report);
    }
    size_t growing = 0, shown = JFR_MIN(analysis->groups.count, limits.groups);
    JFR_VEC_FOR_EACH (group, &analysis->groups)
        growing += is_leak(group);
    put_count(out, analysis->groups.count, "group");
    jfr_buffer_printf(out, " of live objects, %zu growing", growing);
    if (explained_share(analysis) >= 0)
        jfr_buffer_printf(out, ", for %.0f%% of the used heap", 100 * explained_share(analysis));
    if (shown < analysis->groups.count)
        jfr_buffer_printf(out, "; the first %zu:", shown);
    end_line(&report);
    for (size_t at = 0; at < shown; at++) {
        const leak_group *group = &analysis->groups.items[at];
        end_line(&report);
        put_title(&report, group, at + 1);
        put_trend(&report, group);
        put_history(&report, group);
        put_size_and_ages(&report, group);
        put_contents(&report, group);
        put_holder(&report, group);
        put_stack(&report, group, limits.frames);
    }
}
