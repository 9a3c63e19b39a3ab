/* The constants of format 0.9. A key may be used again, and then means the first definition whose
 * checkpoint is at or after the moment that refers to it. */
#include "reader/legacy/model.h"

bool jfr_legacy_index_checkpoint(legacy_chunk *chunk, jfr_cursor *record)
{
    int64_t ticks = (int64_t)jfr_cursor_big_endian(record, 8);
    jfr_cursor_take(record, 8); /* The previous checkpoint. */
    while (jfr_cursor_left(record) > 0) {
        uint32_t pool = jfr_idmap_get(&chunk->pool_by_content, jfr_cursor_big_endian(record, 4));
        if (pool == JFR_ABSENT) {
            jfr_cursor_fail(record);
            break;
        }
        const legacy_pool *about = &chunk->pools.items[pool];
        for (uint64_t left = jfr_cursor_big_endian(record, 4); left > 0 && !record->failed;
             left--) {
            legacy_constant constant = {.pool = pool, .until_ticks = ticks};
            constant.key = jfr_cursor_big_endian(record, jfr_legacy_width(about->key));
            constant.value.pos = record->pos;
            jfr_legacy_skip_struct(chunk, record, about->layout, 0);
            constant.value.end = record->pos;
            if (!record->failed && !jfr_vec_push(&chunk->constants, constant))
                return false;
        }
    }
    return true;
}

static int compare_with_time(const legacy_constant *a, const legacy_constant *b)
{
    if (a->pool != b->pool)
        return a->pool < b->pool ? -1 : 1;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->until_ticks > b->until_ticks) - (a->until_ticks < b->until_ticks);
}

static int compare_definitions(const void *left, const void *right)
{
    const legacy_constant *a = left, *b = right;
    int order = compare_with_time(a, b);
    return order ? order : (a->value.pos > b->value.pos) - (a->value.pos < b->value.pos);
}

static bool same_key(const legacy_constant *a, const legacy_constant *b)
{
    return a->pool == b->pool && a->key == b->key;
}

static bool same_bytes(const legacy_constant *a, const legacy_constant *b)
{
    size_t size = jfr_cursor_left(&a->value);
    return size == jfr_cursor_left(&b->value) && memcmp(a->value.pos, b->value.pos, size) == 0;
}

static void number_constants(legacy_chunk *chunk)
{
    jfr_vec_sort(&chunk->constants, compare_definitions);
    legacy_constant *list = chunk->constants.items;
    size_t kept = 0;
    for (size_t at = 0; at < chunk->constants.count; at++) {
        bool is_redefined = kept > 0 && same_key(&list[kept - 1], &list[at]);
        if (is_redefined && same_bytes(&list[kept - 1], &list[at])) {
            list[kept - 1].until_ticks = list[at].until_ticks;
            continue;
        }
        /* Beyond any real key. Other tools cut a thread's id to 32 bits. */
        bool is_wide = jfr_legacy_width(chunk->pools.items[list[at].pool].key) == 8;
        list[kept] = list[at];
        list[kept].id = is_redefined ? ((uint64_t)1 << (is_wide ? 62 : 30)) + kept : list[at].key;
        kept++;
    }
    chunk->constants.count = kept;
}

static const legacy_constant *find(const legacy_chunk *chunk, uint32_t content, uint64_t key,
                                   int64_t ticks)
{
    legacy_constant wanted = {
        .pool = jfr_idmap_get(&chunk->pool_by_content, content), .key = key, .until_ticks = ticks};
    const legacy_constant *list = chunk->constants.items;
    size_t low = 0, high = chunk->constants.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_with_time(&list[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < chunk->constants.count && same_key(&list[low], &wanted))
        return &list[low];
    return low > 0 && same_key(&list[low - 1], &wanted) ? &list[low - 1] : NULL;
}

const legacy_constant *jfr_legacy_follow(const legacy_chunk *chunk, const legacy_constant *from,
                                         const char *name)
{
    const legacy_field *field;
    jfr_cursor at =
        jfr_legacy_field(chunk, from->value, chunk->pools.items[from->pool].layout, name, &field);
    if (!field || field->data > LEGACY_U8)
        return NULL;
    return find(chunk, field->content, jfr_cursor_big_endian(&at, jfr_legacy_width(field->data)),
                from->until_ticks);
}

const legacy_constant *jfr_legacy_constant(const legacy_chunk *chunk, uint32_t content,
                                           uint64_t key, int64_t ticks)
{
    const legacy_constant *found = find(chunk, content, key, ticks);
    bool stands_for_thread = content == CONTENT_JAVA_THREAD || content == CONTENT_VM_THREAD;
    return found && stands_for_thread ? jfr_legacy_follow(chunk, found, "thread") : found;
}

jfr_string jfr_legacy_text(const legacy_chunk *chunk, const legacy_constant *from, const char *name)
{
    const legacy_field *field;
    jfr_cursor at =
        jfr_legacy_field(chunk, from->value, chunk->pools.items[from->pool].layout, name, &field);
    size_t size = field && field->data == LEGACY_UTF8 ? jfr_cursor_big_endian(&at, 2) : 0;
    return (jfr_string){(const char *)at.pos, size};
}

/* JDK Mission Control, the format's only other reader, leaves out the frames of the packages below
 * the recorder's own. So do we, that both show the same stacks. */
static bool is_recorder_method(const legacy_chunk *chunk, const legacy_constant *method)
{
    static const char package[] = "oracle/jrockit/jfr/";
    const legacy_constant *class = jfr_legacy_follow(chunk, method, "class");
    const legacy_constant *symbol = class ? jfr_legacy_follow(chunk, class, "name") : NULL;
    jfr_string name = symbol ? jfr_legacy_text(chunk, symbol, "utf8") : (jfr_string){"", 0};
    return jfr_string_starts_with(name, package) &&
           memchr(name.data + sizeof package - 1, '/', name.size - (sizeof package - 1));
}

void jfr_legacy_resolve_constants(legacy_chunk *chunk)
{
    number_constants(chunk);
    JFR_VEC_FOR_EACH (constant, &chunk->constants) {
        if (chunk->pools.items[constant->pool].content == CONTENT_METHOD)
            constant->is_recorder_method = is_recorder_method(chunk, constant);
    }
}
