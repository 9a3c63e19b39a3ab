#include "analysis/table/sorter.h"

#include "base/scratch_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MIN_ROWS_BETWEEN_SORTS = 1024,
    RUN_READ_BYTES = 32 << 10,
    ROW_ALIGNMENT = 8,
};

/* The same in memory and in the temporary file: this, the key, the text, and padding. */
typedef struct sorted_row {
    uint64_t sequence, key_size, text_size;
    char bytes[];
} sorted_row;

static size_t stored_size(const sorted_row *row)
{
    size_t size = sizeof *row + row->key_size + row->text_size;
    return (size + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

static jfr_string key_of(const sorted_row *row)
{
    return (jfr_string){row->bytes, row->key_size};
}

static int compare_keys(const row_sorter *sorter, jfr_string a, jfr_string b)
{
    if (a.size == 0 || b.size == 0)
        return (a.size == 0) - (b.size == 0);
    return sorter->ascending ? jfr_string_compare(a, b) : jfr_string_compare(b, a);
}

static int compare_rows(const void *left, const void *right, void *sorter)
{
    const sorted_row *a = *(const sorted_row *const *)left, *b = *(const sorted_row *const *)right;
    int order = compare_keys(sorter, key_of(a), key_of(b));
    return order ? order : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

bool sorter_wants(const row_sorter *sorter, jfr_string key)
{
    return !sorter->has_enough ||
           compare_keys(sorter, key, jfr_buffer_string(&sorter->last_wanted_key)) < 0;
}

static void sort_and_trim(row_sorter *sorter)
{
    if (sorter->rows.count > 1)
        qsort_r(sorter->rows.items, sorter->rows.count, sizeof *sorter->rows.items, compare_rows,
                sorter);
    if (sorter->rows.count < sorter->limit || sorter->limit == 0)
        return;
    sorter->rows.count = sorter->limit;
    sorter->last_wanted_key.size = 0;
    jfr_buffer_put_string(&sorter->last_wanted_key, key_of(sorter->rows.items[sorter->limit - 1]));
    sorter->has_enough = !sorter->last_wanted_key.failed;
}

static jfr_status fail_spill(jfr_error *err)
{
    return jfr_fail_os(err, errno ? errno : EIO, "cannot sort through a temporary file in $TMPDIR");
}

static jfr_status open_spill(row_sorter *sorter, jfr_error *err)
{
    int fd;
    JFR_TRY(jfr_scratch_file(&fd, err));
    if ((sorter->spill = fdopen(fd, "w")))
        return JFR_OK;
    close(fd);
    return jfr_fail_nomem(err);
}

/* Moves the rows, which are sorted, to the file as one run. */
static jfr_status spill_run(row_sorter *sorter, jfr_error *err)
{
    if (!sorter->spill)
        JFR_TRY(open_spill(sorter, err));
    JFR_VEC_FOR_EACH (row, &sorter->rows)
        if (fwrite(*row, stored_size(*row), 1, sorter->spill) != 1)
            return fail_spill(err);
    if (fflush(sorter->spill) != 0)
        return fail_spill(err);
    if (!jfr_vec_push(&sorter->run_ends, (uint64_t)ftello(sorter->spill)))
        return jfr_fail_nomem(err);
    sorter->rows.count = sorter->held_bytes = 0;
    jfr_arena_free(&sorter->memory);
    return JFR_OK;
}

static jfr_status make_room(row_sorter *sorter, jfr_error *err)
{
    sort_and_trim(sorter);
    sorter->held_bytes = 0;
    JFR_VEC_FOR_EACH (row, &sorter->rows)
        sorter->held_bytes += stored_size(*row);
    if (sorter->held_bytes > sorter->memory_bytes / 2)
        return spill_run(sorter, err);
    jfr_arena kept = {0};
    JFR_VEC_FOR_EACH (row, &sorter->rows) {
        void *copy = jfr_arena_alloc(&kept, stored_size(*row));
        if (!copy) {
            jfr_arena_free(&kept);
            return jfr_fail_nomem(err);
        }
        *row = memcpy(copy, *row, stored_size(*row));
    }
    jfr_arena_free(&sorter->memory);
    sorter->memory = kept;
    return JFR_OK;
}

jfr_status sorter_add(row_sorter *sorter, jfr_string key, jfr_string text, jfr_error *err)
{
    sorted_row head = {sorter->added++, key.size, text.size};
    sorted_row *row = jfr_arena_zeroed(&sorter->memory, 1, stored_size(&head));
    if (!row || !jfr_vec_push(&sorter->rows, row))
        return jfr_fail_nomem(err);
    *row = head;
    memcpy(mempcpy(row->bytes, key.data, key.size), text.data, text.size);
    sorter->held_bytes += stored_size(row);
    size_t count = sorter->rows.count;
    if (sorter->held_bytes > sorter->memory_bytes ||
        (count >= MIN_ROWS_BETWEEN_SORTS && count / 2 >= sorter->limit))
        return make_room(sorter, err);
    return JFR_OK;
}

typedef struct {
    const sorted_row *row; /* NULL at the end. */
    jfr_buffer window;
    size_t used;
    uint64_t offset, end; /* Of what is not yet in the window. */
} run_reader;

static jfr_status fill_window(run_reader *run, int fd, size_t needed, jfr_error *err)
{
    jfr_buffer *window = &run->window;
    if (window->size - run->used >= needed)
        return JFR_OK;
    if (run->used > 0)
        memmove(window->data, window->data + run->used, window->size - run->used);
    window->size -= run->used;
    run->used = 0;
    while (window->size < needed) {
        size_t size =
            JFR_MIN(JFR_MAX(needed, RUN_READ_BYTES) - window->size, run->end - run->offset);
        uint8_t *to = jfr_buffer_reserve(window, size);
        if (!to)
            return jfr_fail_nomem(err);
        errno = 0;
        ssize_t got = pread(fd, to, size, (off_t)run->offset);
        if (got <= 0)
            return fail_spill(err);
        window->size += (size_t)got;
        run->offset += (uint64_t)got;
    }
    return JFR_OK;
}

static jfr_status read_next(run_reader *run, int fd, jfr_error *err)
{
    run->row = NULL;
    if (run->used == run->window.size && run->offset == run->end)
        return JFR_OK;
    JFR_TRY(fill_window(run, fd, sizeof(sorted_row), err));
    size_t size = stored_size((const void *)(run->window.data + run->used));
    JFR_TRY(fill_window(run, fd, size, err));
    run->row = (const void *)(run->window.data + run->used);
    run->used += size;
    return JFR_OK;
}

static bool comes_before(row_sorter *sorter, const run_reader *a, const run_reader *b)
{
    return a->row && (!b->row || compare_rows(&a->row, &b->row, sorter) < 0);
}

static void sift_down(row_sorter *sorter, run_reader *heap, size_t at)
{
    size_t count = sorter->run_ends.count;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(sorter, &heap[child + 1], &heap[child]);
        if (!comes_before(sorter, &heap[child], &heap[at]))
            return;
        run_reader parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static bool write_row(const sorted_row *row, jfr_buffer *text, jfr_output *output)
{
    jfr_buffer_put(text, row->bytes + row->key_size, row->text_size);
    return jfr_output_drain_if_full(output, text);
}

static jfr_status merge_runs(row_sorter *sorter, jfr_buffer *text, jfr_output *output,
                             jfr_error *err)
{
    size_t count = sorter->run_ends.count;
    run_reader *heap = calloc(count, sizeof *heap);
    if (!heap)
        return jfr_fail_nomem(err);
    int fd = fileno(sorter->spill);
    jfr_status status = JFR_OK;
    for (size_t at = count; at-- > 0 && status == JFR_OK;) {
        heap[at].offset = at ? sorter->run_ends.items[at - 1] : 0;
        heap[at].end = sorter->run_ends.items[at];
        status = read_next(&heap[at], fd, err);
        sift_down(sorter, heap, at);
    }
    for (uint64_t left = sorter->limit; status == JFR_OK && left > 0 && heap->row; left--) {
        if (!write_row(heap->row, text, output))
            break;
        status = read_next(heap, fd, err);
        sift_down(sorter, heap, 0);
    }
    for (size_t at = 0; at < count; at++)
        jfr_buffer_free(&heap[at].window);
    free(heap);
    return status;
}

jfr_status sorter_write(row_sorter *sorter, jfr_output *output, jfr_error *err)
{
    jfr_buffer text = {0};
    jfr_status status = JFR_OK;
    sort_and_trim(sorter);
    if (sorter->spill) {
        status = spill_run(sorter, err);
        if (status == JFR_OK)
            status = merge_runs(sorter, &text, output, err);
    } else {
        for (size_t at = 0; at < JFR_MIN(sorter->rows.count, sorter->limit); at++)
            if (!write_row(sorter->rows.items[at], &text, output))
                break;
    }
    jfr_output_drain(output, &text);
    jfr_buffer_free(&text);
    return status;
}

void sorter_free(row_sorter *sorter)
{
    jfr_vec_free(&sorter->rows);
    jfr_vec_free(&sorter->run_ends);
    jfr_arena_free(&sorter->memory);
    jfr_buffer_free(&sorter->last_wanted_key);
    if (sorter->spill)
        fclose(sorter->spill);
}
