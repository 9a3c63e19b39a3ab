/* jfr_events_sum() gives sums as rows. Its number for a group is the offset of an event in it. */
#include "reader/chunk.h"
#include "reader/sum.h"

typedef struct {
    const jfr_chunk *chunk;
    const jfr_query *query;
    const jfr_sum_request *request;
} row_sums;

static uint32_t give_first_row(void *context, const jfr_row *row)
{
    const jfr_sum_request *request = ((const row_sums *)context)->request;
    request->take(request->context, row, 1);
    return row->offset_bytes;
}

static void give_row_of_sums(void *context, uint32_t offset, uint64_t count, int64_t sum)
{
    const row_sums *sums = context;
    jfr_events one = jfr_chunk_events_between(sums->chunk, offset, (size_t)offset + 1);
    jfr_row row;
    if (jfr_events_next_rows(&one, sums->query, &row, 1) == 1) {
        row.columns[sums->request->column] = sum;
        sums->request->take(sums->request->context, &row, count);
    }
}

jfr_status jfr_events_sum(jfr_events *events, const jfr_query *query,
                          const jfr_sum_request *request, jfr_error *err)
{
    jfr_grouping grouping = {request->tags, request->column, .take = give_first_row,
                             .add = give_row_of_sums,
                             .context = &(row_sums){events->chunk, query, request}};
    return jfr_events_group(events, query, &grouping, err);
}
