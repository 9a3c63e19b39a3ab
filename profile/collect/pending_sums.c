#include "profile/collect/pending_sums.h"

#include "base/output.h"
#include "base/scratch_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAX_HELD_BYTES = 1 << 20,
    MAX_HELD_BYTES_WITHOUT_FILE = 1 << 30,
};

/* Moves the entry's rows to the file, or else to the arena: thousands of small blocks that stay
 * would split up the heap. */
static jfr_status store_rows(pending_sums *pending, pending_entry *entry, jfr_error *err)
{
    const profile_sample *rows = entry->rows;
    size_t size = entry->row_count * sizeof *rows;
    if (pending->held_bytes + size > MAX_HELD_BYTES && !pending->has_file) {
        /* A container may have nowhere to write; memory then serves as long as is decent. */
        jfr_status status = jfr_scratch_file(&pending->fd, err);
        pending->has_file = status == JFR_OK;
        if (!pending->has_file && pending->held_bytes > MAX_HELD_BYTES_WITHOUT_FILE)
            return status;
    }
    if (!pending->has_file) {
        entry->rows = (void *)jfr_arena_copy(&pending->held, rows, size);
        pending->held_bytes += size;
        return entry->rows ? JFR_OK : jfr_fail_nomem(err);
    }
    entry->rows = NULL;
    entry->file_offset = pending->file_bytes;
    pending->file_bytes += size;
    int os_error = jfr_write_fully(pending->fd, rows, size);
    return os_error ? jfr_fail_os(err, os_error, "cannot write a temporary file (set TMPDIR)")
                    : JFR_OK;
}

jfr_status pending_add(pending_sums *pending, pending_entry entry, jfr_error *err)
{
    profile_sample *given = entry.rows;
    jfr_status status = store_rows(pending, &entry, err);
    free(given);
    if (status == JFR_OK && !jfr_vec_push(&pending->entries, entry))
        return jfr_fail_nomem(err);
    return status;
}

jfr_status pending_read(pending_sums *pending, const pending_entry *entry, profile_sample **rows,
                        jfr_error *err)
{
    size_t size = entry->row_count * sizeof **rows;
    if (!jfr_vec_reserve(&pending->read_back, entry->row_count + 1))
        return jfr_fail_nomem(err);
    *rows = pending->read_back.items;
    if (entry->rows)
        memcpy(*rows, entry->rows, size);
    else if (size > 0 &&
             pread(pending->fd, *rows, size, (off_t)entry->file_offset) != (ssize_t)size)
        return jfr_fail_os(err, errno, "cannot read a temporary file back");
    return JFR_OK;
}

void pending_free(pending_sums *pending)
{
    jfr_arena_free(&pending->held);
    jfr_vec_free(&pending->entries);
    for (event_source_id event_source = 0; event_source < SOURCE_COUNT; event_source++)
        jfr_vec_free(&pending->timed_events[event_source]);
    jfr_vec_free(&pending->read_back);
    if (pending->has_file)
        close(pending->fd);
}
