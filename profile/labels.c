#include "profile/labels.h"

#include "dataset/labels.h"

#include <ctype.h>

__extension__ typedef unsigned __int128 wide_id;

uint32_t label_value(const profile *model, uint32_t labels, jfr_string key)
{
    profile_labels set = profile_labels_at(model, labels);
    for (uint32_t at = 0; at < set.count; at++) {
        if (jfr_string_equal(profile_string_at(model, set.items[at].key), key))
            return set.items[at].value;
    }
    return 0;
}

uint32_t labels_merge(profile *model, uint32_t outer, uint32_t inner)
{
    if (outer == 0 || inner == 0)
        return outer | inner;
    profile_labels first = profile_labels_at(model, inner), rest = profile_labels_at(model, outer);
    profile_label both[2 * MAX_LABELS];
    memcpy(both, first.items, first.count * sizeof *both);
    memcpy(both + first.count, rest.items, rest.count * sizeof *both);
    return profile_add_labels(model, both, first.count + rest.count,
                              first.span ? first.span : rest.span);
}

uint32_t labels_from_text(profile *model, jfr_string text)
{
    profile_label labels[MAX_LABELS];
    size_t count = 0;
    for (const char *next = text.data; next < text.data + text.size && count < MAX_LABELS;) {
        jfr_string key = {next, strlen(next)}, value = jfr_string_of(next + key.size + 1);
        next = value.data + value.size + 1;
        labels[count].key = profile_add_string(model, key);
        labels[count++].value = profile_add_string(model, value);
    }
    return profile_add_labels(model, labels, count, 0);
}

typedef struct {
    profile *model;
    jfr_string key;
    jfr_idmap new_stacks; /* By the value and the old stack. */
    JFR_VEC(profile_frame) frames;
    jfr_buffer name, old_frames;
} label_split;

static uint32_t add_stack_under(label_split *split, uint32_t value, profile_stack stack)
{
    profile *model = split->model;
    split->name.size = 0;
    if (value)
        jfr_buffer_printf(&split->name, "[%s=%s]", split->key.data,
                          profile_string_at(model, value).data);
    else
        jfr_buffer_printf(&split->name, "[no %s]", split->key.data);
    if (split->name.failed || split->old_frames.failed ||
        !jfr_vec_reserve(&split->frames, stack.depth + 1))
        return 0;
    split->frames.items[0] =
        profile_add_named_frame(model, jfr_buffer_string(&split->name), FRAME_PLAIN);
    memcpy(split->frames.items + 1, stack.frames, stack.depth * sizeof *stack.frames);
    stack.frames = split->frames.items;
    stack.depth++;
    stack.inferred_depth += stack.inferred_depth > 0 && stack.inferred_depth < UINT16_MAX;
    return profile_add_inferred_stack(model, stack);
}

static bool put_under_label(void *context, profile_sample *sample)
{
    label_split *split = context;
    uint32_t value = label_value(split->model, sample->key.labels, split->key);
    uint64_t pair = (uint64_t)value << 32 | sample->key.stack;
    uint32_t stack = jfr_idmap_get(&split->new_stacks, pair);
    if (stack == JFR_ABSENT) {
        stack = add_stack_under(
            split, value, profile_stack_at(split->model, sample->key.stack, &split->old_frames));
        split->model->failed |= stack == 0 || !jfr_idmap_put(&split->new_stacks, pair, stack);
    }
    sample->key.stack = stack;
    return stack != 0;
}

void split_by_labels(profile *model, jfr_text_list keys)
{
    for (size_t at = keys.count; at-- > 0;) {
        label_split split = {.model = model, .key = jfr_string_of(keys.items[at])};
        for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
            profile_rewrite(model, kind, put_under_label, &split);
        jfr_idmap_free(&split.new_stacks);
        jfr_vec_free(&split.frames);
        jfr_buffer_free(&split.name);
        jfr_buffer_free(&split.old_frames);
    }
}

uint32_t labels_without_trace_ids(profile *model, uint32_t labels)
{
    profile_labels set = profile_labels_at(model, labels);
    profile_label kept[MAX_LABELS];
    size_t count = 0;
    for (uint32_t at = 0; at < set.count; at++) {
        if (!label_is_trace_id(profile_string_at(model, set.items[at].key)))
            kept[count++] = set.items[at];
    }
    return count == set.count ? labels : profile_add_labels(model, kept, count, set.span);
}

static bool forget_labels(void *context, profile_sample *sample)
{
    (void)context;
    sample->key.labels = 0;
    return true;
}

void drop_labels(profile *model)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        profile_rewrite(model, kind, forget_labels, NULL);
}

/* The value of either key as an id of up to that many hexadecimal digits, or else 0. */
static wide_id id_of(const profile *model, uint32_t labels, const char *key, const char *other_key,
                     size_t digits)
{
    uint32_t value = label_value(model, labels, jfr_string_of(key));
    jfr_string text = profile_string_at(
        model, value ? value : label_value(model, labels, jfr_string_of(other_key)));
    wide_id id = 0;
    /* A shorter text may as well be a decimal number. */
    if (text.size != digits && text.size != 16)
        return 0;
    for (size_t at = 0; at < text.size; at++) {
        int digit = tolower((unsigned char)text.data[at]);
        if (!isxdigit(digit))
            return 0;
        id = id << 4 | (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return id;
}

trace_ids trace_ids_of(const profile *model, uint32_t labels)
{
    uint64_t span = (uint64_t)id_of(model, labels, LABEL_SPAN_ID, "spanId", 16);
    wide_id trace = id_of(model, labels, LABEL_TRACE_ID, "traceId", 32);
    if (trace == 0)
        trace = id_of(model, labels, LABEL_ROOT_SPAN_ID, NULL, 16);
    return span ? (trace_ids){(uint64_t)(trace >> 64), (uint64_t)trace, span} : (trace_ids){0};
}
