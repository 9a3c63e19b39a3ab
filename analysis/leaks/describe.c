/* Gives each group its totals, its ages, its usual stack and its shortest path. */
#include "analysis/leaks/analysis.h"

typedef struct {
    const leak_sample *sample;
    int64_t age_ns;
} member;

static int by_group_then_stack(const void *left, const void *right)
{
    const leak_sample *a = ((const member *)left)->sample, *b = ((const member *)right)->sample;
    int order = ORDER_OF(a->group, b->group);
    return order ? order : ORDER_OF(a->stack, b->stack);
}

static int by_age(const void *left, const void *right)
{
    return ORDER_OF(((const member *)left)->age_ns, ((const member *)right)->age_ns);
}

static bool is_shorter(const leak_analysis *analysis, uint32_t path, uint32_t than)
{
    if (!path || !than)
        return path != 0;
    size_t length = leaks_path(analysis, path).length, other = leaks_path(analysis, than).length;
    return length < other || (length == other && path < than);
}

static void describe_group(leak_analysis *analysis, member *members, size_t count)
{
    leak_group *group = &analysis->groups.items[members->sample->group];
    double in_stack = 0, max = -1;
    for (size_t at = 0; at < count; at++) {
        const leak_sample *sample = members[at].sample;
        if (at == 0 || sample->stack != members[at - 1].sample->stack) {
            group->stack_count += sample->stack != 0;
            in_stack = 0;
        }
        in_stack += amount_of(analysis, sample);
        if (in_stack > max) {
            max = in_stack;
            group->stack = sample->stack;
        }
        if (is_shorter(analysis, sample->path, group->path))
            group->path = sample->path;
        group->weight = add_clamped(group->weight, sample->weight);
        group->size = add_clamped(group->size, sample->size);
    }
    qsort(members, count, sizeof *members, by_age);
    group->samples = count;
    group->youngest_ns = members[0].age_ns;
    group->median_age_ns = members[count / 2].age_ns;
    group->oldest_ns = members[count - 1].age_ns;
}

void describe_groups(leak_analysis *analysis)
{
    JFR_VEC(member) members = {0};
    JFR_VEC_FOR_EACH (sample, &analysis->samples)
        if (is_in_latest(analysis, sample))
            analysis->failed |= !jfr_vec_push(
                &members, (member){sample, sample->snapshot_ns - sample->allocated_ns});
    jfr_vec_sort(&members, by_group_then_stack);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count &&
               members.items[end].sample->group == members.items[first].sample->group)
            end++;
        describe_group(analysis, &members.items[first], end - first);
    }
    jfr_vec_free(&members);
}
