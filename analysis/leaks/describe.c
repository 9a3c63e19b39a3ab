/* Gives each group its totals, its ages, its contents, its usual stack and its usual path. */
#include "analysis/leaks/analysis.h"

typedef struct {
    const leak_sample *sample;
    int64_t age_ns;
} member;

static int by_site_then_stack(const void *left, const void *right)
{
    const leak_sample *a = ((const member *)left)->sample, *b = ((const member *)right)->sample;
    int order = ORDER_OF(a->site, b->site);
    return order ? order : ORDER_OF(a->stack, b->stack);
}

static int by_age(const void *left, const void *right)
{
    return ORDER_OF(((const member *)left)->age_ns, ((const member *)right)->age_ns);
}

static int by_amount(const void *left, const void *right)
{
    const leak_content *a = left, *b = right;
    int order = ORDER_OF(b->amount, a->amount);
    return order ? order : ORDER_OF(a->site, b->site);
}

static bool is_shorter(const leak_analysis *analysis, uint32_t path, uint32_t than)
{
    if (!path || !than)
        return path != 0;
    size_t length = leaks_path(analysis, path).length, other = leaks_path(analysis, than).length;
    return length < other || (length == other && path < than);
}

/* The members are of one site. */
static leak_content describe_content(leak_analysis *analysis, const member *members, size_t count)
{
    leak_content content = {.site = members->sample->site,
                            .class_name = display_name(analysis, members->sample->class_name),
                            .samples = count,
                            .is_existing = members->sample->is_existing};
    double in_stack = 0, max = -1;
    for (size_t at = 0; at < count; at++) {
        const leak_sample *sample = members[at].sample;
        if (at == 0 || sample->stack != members[at - 1].sample->stack) {
            content.stack_count += sample->stack != 0;
            in_stack = 0;
        }
        in_stack += amount_of(analysis, sample);
        content.amount += amount_of(analysis, sample);
        if (in_stack > max) {
            max = in_stack;
            content.stack = sample->stack;
        }
        if (is_shorter(analysis, sample->path, content.path)) {
            content.path = sample->path;
            content.holder_step = sample->holder_step;
        }
    }
    return content;
}

/* A group is shown by its largest content that has a stack, and the largest that has a path. */
static void list_contents(leak_analysis *analysis, leak_group *group, member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_site_then_stack);
    group->first_content = analysis->contents.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].sample->site == members[first].sample->site)
            end++;
        leak_content content = describe_content(analysis, &members[first], end - first);
        analysis->failed |= !jfr_vec_push(&analysis->contents, content);
    }
    if (analysis->failed)
        return;
    leak_content *contents = analysis->contents.items + group->first_content;
    group->content_count = analysis->contents.count - group->first_content;
    qsort(contents, group->content_count, sizeof *contents, by_amount);
    group->class_name = contents->class_name;
    for (const leak_content *content = contents + group->content_count; content-- > contents;) {
        if (content->stack) {
            group->class_name = content->class_name;
            group->stack = content->stack;
            group->stack_count = content->stack_count;
        }
        if (content->path) {
            group->path = content->path;
            group->holder_step = content->holder_step;
        }
    }
}

static void describe_group(leak_analysis *analysis, member *members, size_t count)
{
    leak_group *group = &analysis->groups.items[members->sample->group];
    for (size_t at = 0; at < count; at++) {
        const leak_sample *sample = members[at].sample;
        group->weight = add_clamped(group->weight, sample->weight);
        group->size = add_clamped(group->size, sample->size);
        group->existing_amount += sample->is_existing ? amount_of(analysis, sample) : 0;
    }
    list_contents(analysis, group, members, count);
    qsort(members, count, sizeof *members, by_age);
    group->samples = count;
    group->youngest_ns = members[0].age_ns;
    group->median_age_ns = members[count / 2].age_ns;
    group->oldest_ns = members[count - 1].age_ns;
}

/* The samples are in the order of their groups. */
void describe_groups(leak_analysis *analysis)
{
    JFR_VEC(member) members = {0};
    JFR_VEC_FOR_EACH (sample, &analysis->samples)
        if (is_in_latest(analysis, sample))
            analysis->failed |= !jfr_vec_push(
                &members, (member){sample, sample->snapshot_ns - sample->allocated_ns});
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count &&
               members.items[end].sample->group == members.items[first].sample->group)
            end++;
        describe_group(analysis, &members.items[first], end - first);
    }
    jfr_vec_free(&members);
}
