#include "analysis/analyze/ranking.h"

static int worst_first(const void *left, const void *right)
{
    const finding *a = left, *b = right;
    if (a->severity != b->severity)
        return a->severity > b->severity ? -1 : 1;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    int order = strcmp(a->rule, b->rule);
    return order ? order : strcmp(a->title, b->title);
}

static int by_process(const void *left, const void *right)
{
    const finding *a = left, *b = right;
    return a->process == b->process ? worst_first(a, b) : a->process < b->process ? -1 : 1;
}

static bool overlap_in_time(const finding *a, const finding *b)
{
    return a->to_ns == 0 || b->to_ns == 0 || (a->from_ns <= b->to_ns && b->from_ns <= a->to_ns);
}

/* An info does not account for a warning. And an info that points at code, such as a hot method,
 * follows only from a finding in that code. */
static bool explains(const candidate *cause, const candidate *effect)
{
    const finding *why = &cause->found, *what = &effect->found;
    bool fits = what->severity == FINDING_INFO
                    ? !*what->frame || strcmp(what->frame, why->frame) == 0
                    : why->severity > FINDING_INFO;
    return fits && rule_explains(cause->rule, what->rule) && overlap_in_time(why, what);
}

static candidate *cause_of(const candidate *effect, candidate *all, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (explains(&all[at], effect))
            return &all[at];
    }
    return NULL;
}

/* Of one JVM. The first cause in a chain takes all effects, and their severity: a gate that an
 * effect would have failed still fails. */
static void put_effects_under_causes(candidate *all, size_t count)
{
    for (size_t at = count; at-- > 0;) {
        candidate *effect = &all[at], *first = effect, *cause;
        for (size_t steps = 0; steps < count && (cause = cause_of(first, all, count)); steps++)
            first = cause;
        if (first == effect)
            continue;
        effect->is_effect = true;
        effect->found.next_effect = first->found.effects;
        first->found.effects = &effect->found;
    }
    for (finding *cause; count-- > 0;) {
        cause = &all[count].found;
        for (const finding *effect = cause->effects; effect; effect = effect->next_effect) {
            cause->severity = JFR_MAX(cause->severity, effect->severity);
            cause->score = JFR_MAX(cause->score, effect->score);
        }
    }
}

static int by_identity(const candidate *a, const candidate *b)
{
    int order = strcmp(a->found.rule, b->found.rule);
    order = order ? order : strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->found.frame, b->found.frame);
}

static int by_identity_then_worst(const void *left, const void *right)
{
    int order = by_identity(left, right);
    return order ? order : worst_first(left, right);
}

static bool merge_processes(finding_list *ranked, candidate_list *causes)
{
    jfr_vec_sort(causes, by_identity_then_worst);
    JFR_VEC_FOR_EACH (cause, causes) {
        if (cause != causes->items && by_identity(cause - 1, cause) == 0)
            ranked->items[ranked->count - 1].process_count++;
        else if (!jfr_vec_push(ranked, cause->found))
            return false;
    }
    return true;
}

bool rank_findings(finding_list *ranked, candidate_list *candidates)
{
    jfr_vec_sort(candidates, by_process);
    candidate *all = candidates->items;
    for (size_t start = 0, end = 0; start < candidates->count; start = end) {
        while (end < candidates->count && all[end].found.process == all[start].found.process)
            end++;
        put_effects_under_causes(all + start, end - start);
    }
    candidate_list causes = {0};
    bool has_memory = true;
    JFR_VEC_FOR_EACH (each, candidates)
        has_memory = has_memory && (each->is_effect || jfr_vec_push(&causes, *each));
    has_memory = has_memory && merge_processes(ranked, &causes);
    jfr_vec_free(&causes);
    jfr_vec_sort(ranked, worst_first);
    return has_memory;
}
