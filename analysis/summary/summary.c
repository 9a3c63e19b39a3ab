#include "analysis/summary/summary.h"

#include "analysis/reports.h"
#include "base/cursor.h"
#include "base/format.h"
#include "dataset/chunk_sources.h"

#include <stdio.h>

typedef struct {
    summary found;
    size_t latest_file;
} summary_run;

typedef struct {
    jfr_record_totals records;
    bool is_extension; /* Of a chunk that was counted in a shorter form. */
    unsigned sources;
    uint64_t *bytes;
    uint64_t counts[];
} chunk_counts;

static void count_rest(const jfr_dataset_chunk *chunk, chunk_counts *counted)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    jfr_record_totals *records = &counted->records;
    size_t end;
    const uint8_t *bytes = jfr_chunk_bytes(chunk->chunk, &end);
    for (size_t at = jfr_events_offset(&chunk->events), size; at < end; at += size) {
        jfr_cursor record = jfr_cursor_over(bytes + at, end - at);
        size = jfr_cursor_varint(&record);
        uint64_t id = jfr_cursor_varint(&record);
        if (record.failed || size == 0 || size > end - at)
            return;
        const jfr_type *type = jfr_schema_type_by_id(schema, id);
        if (id == JFR_RECORD_METADATA) {
            records->metadata_count++, records->metadata_bytes += size;
        } else if (id == JFR_RECORD_CHECKPOINT) {
            records->checkpoint_count++, records->checkpoint_bytes += size;
        } else if (type && jfr_type_is_event(type)) {
            counted->counts[jfr_type_index(type)]++, counted->bytes[jfr_type_index(type)] += size;
        } else {
            records->undeclared_count++, records->undeclared_bytes += size;
        }
    }
}

static jfr_status count_chunk(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                              void **result, jfr_error *err)
{
    (void)worker;
    const summary_run *run = context;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    size_t types = jfr_schema_type_count(schema);
    chunk_counts *counted = *result = calloc(1, sizeof *counted + 2 * types * sizeof(uint64_t));
    if (!counted)
        return jfr_fail_nomem(err);
    counted->bytes = counted->counts + types;
    counted->is_extension = jfr_events_offset(&chunk->events) > JFR_HEADER_BYTES;
    if (counted->is_extension)
        count_rest(chunk, counted);
    else
        counted->records = jfr_chunk_count_records(chunk->chunk, counted->counts, counted->bytes);
    if (run->found.with_pools) /* Indexes them all here, and not in the merge. */
        jfr_chunk_pool(chunk->chunk, jfr_schema_find_type(schema, "java.lang.Thread"));
    JFR_TRY(chunk_context_find(chunk, counted->counts, err));
    return find_chunk_sources(chunk, counted->counts, &counted->sources, err);
}

static void add_version(summary *found, const jfr_chunk_info *info)
{
    char version[sizeof found->versions[0]];
    snprintf(version, sizeof version, "%u.%u", info->major, info->minor);
    size_t at = 0;
    while (at < MAX_FORMAT_VERSIONS && found->versions[at][0] &&
           strcmp(found->versions[at], version) != 0)
        at++;
    if (at < MAX_FORMAT_VERSIONS)
        memcpy(found->versions[at], version, sizeof version);
}

static void add_to(type_count *total, uint64_t count, uint64_t bytes)
{
    total->count += count;
    total->bytes += bytes;
}

static void add_types(summary *found, const jfr_chunk *chunk, const chunk_counts *counted)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (counted->counts[at] > 0) {
            type_counts_add(&found->events, jfr_type_name(type), counted->counts[at],
                            counted->bytes[at]);
            add_to(&found->all_events, counted->counts[at], counted->bytes[at]);
        }
        const jfr_pool *pool =
            found->with_pools && !counted->is_extension ? jfr_chunk_pool(chunk, type) : NULL;
        if (pool)
            type_counts_add(&found->pools, jfr_type_name(type), jfr_pool_stored_count(pool),
                            jfr_pool_stored_bytes(pool));
    }
}

static jfr_status add_chunk(void *context, const jfr_dataset_chunk *chunk, void *result,
                            jfr_error *err)
{
    summary_run *run = context;
    summary *found = &run->found;
    const chunk_counts *counted = result;
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk->chunk);
    found->files += found->files == 0 || chunk->file != run->latest_file;
    run->latest_file = chunk->file;
    found->chunks += !counted->is_extension;
    found->unfinished_chunks += !counted->is_extension && !info->finished;
    found->bytes +=
        info->size_bytes - (counted->is_extension ? jfr_events_offset(&chunk->events) : 0);
    found->kinds |=
        kinds_in_stream(counted->sources, dataset_stream(found->dataset, chunk->stream));
    add_version(found, info);
    add_types(found, chunk->chunk, counted);
    const jfr_record_totals *records = &counted->records;
    add_to(&found->checkpoints, records->checkpoint_count, records->checkpoint_bytes);
    add_to(&found->metadata, records->metadata_count, records->metadata_bytes);
    add_to(&found->undeclared, records->undeclared_count, records->undeclared_bytes);
    return found->events.failed || found->pools.failed ? jfr_fail_nomem(err) : JFR_OK;
}

static void release_counts(void *context, void *result)
{
    (void)context;
    free(result);
}

jfr_status write_summary(jfr_dataset *dataset, const summary_options *options, jfr_output *output,
                         jfr_error *err)
{
    summary_run run = {.found = {.dataset = dataset, .with_pools = options->pools}};
    summary *found = &run.found;
    jfr_status status = jfr_dataset_scan(
        dataset, &(jfr_visitor){count_chunk, add_chunk, release_counts, &run}, 1, err);
    if (status == JFR_OK) {
        type_counts_sort_by_count(&found->events);
        type_counts_sort_by_bytes(&found->pools);
        jfr_buffer text = {0};
        (options->json ? put_summary_json : put_summary_text)(&text, found);
        jfr_output_drain(output, &text);
        jfr_buffer_free(&text);
    }
    type_counts_free(&found->events);
    type_counts_free(&found->pools);
    return status;
}
