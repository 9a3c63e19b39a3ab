#include "convert/profile/collect/ledger.h"

#include "base/output.h"
#include "base/scratch_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAX_HELD_BYTES = 8 << 20,
    MAX_HELD_BYTES_WITHOUT_FILE = 1 << 30,
};

static jfr_status spill(sample_ledger *ledger, ledger_entry *entry, size_t size, jfr_error *err)
{
    int os_error = jfr_write_fully(ledger->fd, entry->rows, size);
    if (os_error)
        return jfr_fail_os(err, os_error, "cannot write a temporary file (set TMPDIR)");
    free(entry->rows);
    entry->rows = NULL;
    entry->file_offset = ledger->file_bytes;
    ledger->file_bytes += size;
    return JFR_OK;
}

jfr_status ledger_add(sample_ledger *ledger, ledger_entry entry, jfr_error *err)
{
    if (!jfr_vec_push(&ledger->entries, entry)) {
        free(entry.rows);
        return jfr_fail_nomem(err);
    }
    size_t size = entry.row_count * sizeof *entry.rows;
    if (ledger->held_bytes + size > MAX_HELD_BYTES && !ledger->has_file) {
        /* A container may have nowhere to write; memory then serves as long as is decent. */
        jfr_status status = jfr_scratch_file(&ledger->fd, err);
        ledger->has_file = status == JFR_OK;
        if (!ledger->has_file && ledger->held_bytes > MAX_HELD_BYTES_WITHOUT_FILE)
            return status;
    }
    if (ledger->has_file)
        return spill(ledger, &ledger->entries.items[ledger->entries.count - 1], size, err);
    ledger->held_bytes += size;
    return JFR_OK;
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
    JFR_VEC_FOR_EACH (entry, &ledger->entries)
        free(entry->rows);
    jfr_vec_free(&ledger->entries);
    for (profile_feed feed = 0; feed < FEED_COUNT; feed++)
        jfr_vec_free(&ledger->moments[feed]);
    jfr_vec_free(&ledger->read_back);
    if (ledger->has_file)
        close(ledger->fd);
}
