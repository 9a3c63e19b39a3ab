#include "dataset/type_counts.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    NAMED_IN_NOTE = 8
};

void type_counts_add(type_counts *table, const char *name, uint64_t count, uint64_t bytes)
{
    uint32_t index = JFR_ABSENT;
    if (jfr_vec_reserve(&table->entries, table->entries.count + 1))
        index = jfr_intern(&table->names, name, strlen(name));
    if (index == JFR_ABSENT) {
        table->failed = true;
        return;
    }
    type_count *entry = &table->entries.items[index];
    if (index == table->entries.count) {
        *entry = (type_count){.name = jfr_interner_key(&table->names, index).data};
        table->entries.count++;
    }
    entry->count += count;
    entry->bytes += bytes;
}

static int by_count(const void *left, const void *right)
{
    const type_count *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->name, b->name);
}

static int by_bytes(const void *left, const void *right)
{
    const type_count *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : by_count(a, b);
}

void type_counts_sort_by_count(type_counts *table)
{
    jfr_vec_sort(&table->entries, by_count);
}

void type_counts_sort_by_bytes(type_counts *table)
{
    jfr_vec_sort(&table->entries, by_bytes);
}

void type_counts_free(type_counts *table)
{
    jfr_interner_free(&table->names);
    jfr_vec_free(&table->entries);
}

void type_counts_add_events(type_counts *table, const jfr_dataset_chunk *chunk)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    size_t types = jfr_schema_type_count(schema);
    uint64_t *counts = calloc(types + 1, sizeof *counts);
    if (!counts) {
        table->failed = true;
        return;
    }
    jfr_chunk_count_records(chunk->chunk, counts, NULL);
    for (size_t at = 0; at < types; at++)
        if (counts[at] > 0)
            type_counts_add(table, jfr_type_name(jfr_schema_type(schema, at)), counts[at], 0);
    free(counts);
}

void note_nothing_selected(type_counts *events, const jfr_listener *listener)
{
    type_counts_sort_by_count(events);
    jfr_buffer text = {0};
    for (size_t at = 0; at < JFR_MIN(events->entries.count, NAMED_IN_NOTE); at++)
        jfr_buffer_printf(&text, "%s%" PRIu64 " %.80s", at ? ", " : "",
                          events->entries.items[at].count, events->entries.items[at].name);
    if (events->entries.count > NAMED_IN_NOTE)
        jfr_buffer_printf(&text, " and %zu more types, which `jfrkit summary` lists",
                          events->entries.count - NAMED_IN_NOTE);
    diagnose_note(listener, "empty-selection", "no event was selected; the input holds %s",
                  text.size ? jfr_buffer_text(&text) : "no events");
    jfr_buffer_free(&text);
}
