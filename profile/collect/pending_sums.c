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
static jfr_status store_rows(sample_ledger *ledger, ledger_entry *entry, jfr_error *err)
{
    const profile_sample *rows = entry->rows;
    size_t size = entry->row_count * sizeof *rows;
    if (ledger->held_bytes + size > MAX_HELD_BYTES && !ledger->has_file) {
        /* A container may have nowhere to write; memory then serves as long as is decent. */
        jfr_status status = jfr_scratch_file(&ledger->fd, err);
        ledger->has_file = status == JFR_OK;
        if (!ledger->has_file && ledger->held_bytes > MAX_HELD_BYTES_WITHOUT_FILE)
            return status;
    }
    if (!ledger->has_file) {
        entry->rows = (void *)jfr_arena_copy(&ledger->held, rows, size);
        ledger->held_bytes += size;
        return entry->rows ? JFR_OK : jfr_fail_nomem(err);
    }
    entry->rows = NULL;
    entry->file_offset = ledger->file_bytes;
    ledger->file_bytes += size;
    int os_error = jfr_write_fully(ledger->fd, rows, size);
    return os_error ? jfr_fail_os(err, os_error, "cannot write a temporary file (set TMPDIR)")
                    : JFR_OK;
}

jfr_status ledger_add(sample_ledger *ledger, ledger_entry entry, jfr_error *err)
{
    profile_sample *given = entry.rows;
    jfr_status status = store_rows(ledger, &entry, err);
    free(given);
    if (status == JFR_OK && !jfr_vec_push(&ledger->entries, entry))
        return jfr_fail_nomem(err);
    return status;
}

jfr_status ledger_read(sample_ledger *ledger, const ledger_entry *entry, profile_sample **rows,
                       jfr_error *err)
{
    size_t size = entry->row_count * sizeof **rows;
    if (!jfr_vec_reserve(&ledger->read_back, entry->row_count + 1))
        return jfr_fail_nomem(err);
    *rows = ledger->read_back.items;
    if (entry->rows)
        memcpy(*rows, entry->rows, size);
    else if (size > 0 && pread(ledger->fd, *rows, size, (off_t)entry->file_offset) != (ssize_t)size)
        return jfr_fail_os(err, errno, "cannot read a temporary file back");
    return JFR_OK;
}

void ledger_free(sample_ledger *ledger)
{
    jfr_arena_free(&ledger->held);
    jfr_vec_free(&ledger->entries);
    for (profile_feed feed = 0; feed < FEED_COUNT; feed++)
        jfr_vec_free(&ledger->moments[feed]);
    jfr_vec_free(&ledger->read_back);
    if (ledger->has_file)
        close(ledger->fd);
}
