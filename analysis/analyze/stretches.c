#include "analysis/analyze/stretches.h"

#include "analysis/sql/engine.h"
#include "analysis/sql/functions.h"
#include "base/clamped.h"
#include "base/units.h"

#include <inttypes.h>

/* A profiler that writes a loop of files stops for a moment between them. */
#define MAX_SEAM_NS NS_PER_SECOND

bool stretches_add(stretch_list *list, const jfr_dataset_chunk *chunk)
{
    int64_t start_ns = jfr_chunk_get_info(chunk->chunk)->start_ns;
    return jfr_vec_push(list, (recorded_stretch){chunk->stream, 0, start_ns, chunk->end_ns});
}

static int by_process_then_start(const void *left, const void *right)
{
    const recorded_stretch *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void stretches_finish(stretch_list *list, const jfr_dataset *dataset)
{
    JFR_VEC_FOR_EACH (each, list) {
        each->process = dataset_stream(dataset, each->stream)->process;
        each->start_ns = JFR_MAX(each->start_ns, dataset->from_ns);
        each->end_ns = JFR_MIN(each->end_ns, dataset->to_ns);
    }
    jfr_vec_sort(list, by_process_then_start);
    size_t count = 0;
    JFR_VEC_FOR_EACH (each, list) {
        if (each->end_ns <= each->start_ns)
            continue;
        recorded_stretch *last = count ? &list->items[count - 1] : NULL;
        if (last && last->process == each->process &&
            each->start_ns <= add_clamped(last->end_ns, MAX_SEAM_NS))
            last->end_ns = JFR_MAX(last->end_ns, each->end_ns);
        else
            list->items[count++] = *each;
    }
    list->count = count;
}

/* An event is written when it ends, so one that began in a gap belongs to the stretch after it. */
static void call_stretch_at(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const stretch_list *list = sqlite3_user_data(context);
    int64_t process = sqlite3_value_int64(arguments[0]);
    int64_t time_ns = sqlite3_value_int64(arguments[1]);
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const recorded_stretch *at = &list->items[middle];
        if (at->process < process || (at->process == process && at->end_ns < time_ns))
            low = middle + 1;
        else
            high = middle;
    }
    if (low < list->count && list->items[low].process == process)
        sqlite3_result_int64(context, (int64_t)low);
    else if (low > 0 && list->items[low - 1].process == process)
        sqlite3_result_int64(context, (int64_t)low - 1);
}

jfr_status stretches_publish(stretch_list *list, sql_engine *engine, jfr_error *err)
{
    jfr_buffer script = {0};
    jfr_buffer_put_text(&script, "CREATE TEMP TABLE recorded(stretch, jvm, start_ns, span_ns);");
    JFR_VEC_FOR_EACH (each, list)
        jfr_buffer_printf(
            &script, "INSERT INTO recorded VALUES (%td, %" PRIu32 ", %" PRId64 ", %" PRId64 ");",
            each - list->items, each->process, each->start_ns,
            subtract_clamped(each->end_ns, each->start_ns));
    const char *text = jfr_buffer_text(&script);
    jfr_status status = script.failed ? jfr_fail_nomem(err) : sql_define(engine, text, err);
    jfr_buffer_free(&script);
    JFR_TRY(status);
    const sql_function stretch_at = {"stretch_at", 2, call_stretch_at};
    return sql_add_function_list(engine->db, &stretch_at, 1, list) == SQLITE_OK
               ? JFR_OK
               : jfr_fail_nomem(err);
}
