#include "agent/recording/destination.h"

#include "agent/os/clock.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define CHECK_NS (AGENT_SECOND / 2)

enum {
    FILES_IN_MAXSIZE = 4,     /* So that deleting one file costs at most a quarter of the past. */
    RESUME_BYTES = 256 << 10, /* With less room, a pause would only leave tiny files. */
    MAX_UNBOUNDED_FILES = 16384, /* Remembered by a loop that deletes none. */
};

static jfr_status claim_numbered(agent_destination *to, agent_file *file, unsigned number,
                                 jfr_error *err)
{
    const agent_options *options = to->options;
    /* After a restart, the files of the run before are the evidence that a ring is kept for. */
    bool spares_existing = agent_options_are_ring(options) ||
                           (options->append && options->loop_ns) || agent_destination_is_full(to);
    return spares_existing ? agent_file_claim_new(file, to->pattern, number, err)
                           : agent_file_claim(file, to->pattern, number, err);
}

jfr_status agent_destination_claim(agent_destination *to, const agent_options *options,
                                   jfr_error *err)
{
    *to = (agent_destination){.options = options, .file.descriptor = -1};
    memcpy(to->pattern, options->file, sizeof to->pattern);
    JFR_TRY(agent_file_anchor(to->pattern, err));
    return claim_numbered(to, &to->file, 0, err);
}

static jfr_status lend_file(agent_destination *to, jfr_error *err)
{
    jfr_borrowed_file borrowed = agent_file_lend(&to->file);
    return jfr_writer_borrow_file(to->writer, &borrowed, err);
}

jfr_status agent_destination_open(agent_destination *to, jfr_writer *writer, jfr_error *err)
{
    to->writer = writer;
    JFR_TRY(to->options->append ? agent_file_seek_end(&to->file, err)
                                : agent_file_empty(&to->file, err));
    return lend_file(to, err);
}

void agent_destination_confirm(agent_destination *to)
{
    /* Some file systems in user space report neither sizes nor inodes faithfully. */
    if (agent_file_check(&to->file) != AGENT_FILE_INTACT)
        to->file.trusts_size = to->file.watches_path = false;
    to->file.unused = false;
    to->file.survives_full_disk = to->options->loop_ns != 0;
}

jfr_status agent_destination_close(agent_destination *to, jfr_error *err)
{
    agent_file *file = &to->file;
    agent_destination_prune(to, agent_now());
    agent_file_state state = agent_file_check(file);
    if (state != AGENT_FILE_INTACT && state != AGENT_FILE_FULL)
        return jfr_fail(err, JFR_IO, "%s was %s as the recording ended", file->path,
                        agent_file_state_text(state));
    return agent_file_release(file) ? JFR_OK
                                    : jfr_fail_os(err, errno, "cannot write %s", file->path);
}

void agent_destination_free(agent_destination *to)
{
    agent_file_release(&to->file);
    agent_history_free(&to->history);
}

bool agent_destination_takes_whole_chunks(const agent_destination *to)
{
    return !S_ISREG(to->file.identity.st_mode) ||
           jfr_codec_of_name(to->file.path) != JFR_CODEC_NONE;
}

bool agent_destination_is_outgrown(const agent_destination *to)
{
    uint64_t max_bytes = (uint64_t)to->options->max_bytes;
    return max_bytes && to->file.size >= max_bytes / FILES_IN_MAXSIZE;
}

void agent_destination_begin_chunk(agent_destination *to, int64_t now)
{
    to->finished_bytes = to->file.size;
    if (!agent_destination_is_full(to))
        agent_history_add_chunk(&to->history,
                                (agent_chunk_start){now, to->file.size - to->inserted_bytes});
    to->inserted_bytes = 0;
}

static bool oldest_must_go(const agent_destination *to, int64_t now)
{
    const agent_options *options = to->options;
    const agent_history *history = &to->history;
    if (history->files.count == 0)
        return false;
    if (!agent_options_are_ring(options))
        return history->files.count > MAX_UNBOUNDED_FILES;
    return (options->max_age_ns && now - history->files.items[0].ended > options->max_age_ns) ||
           (options->max_bytes && history->bytes + to->file.size > (uint64_t)options->max_bytes);
}

void agent_destination_prune(agent_destination *to, int64_t now)
{
    if (!agent_destination_is_full(to))
        to->written_at = now;
    while (!to->is_being_copied && oldest_must_go(to, now))
        agent_history_drop_oldest(&to->history, agent_options_are_ring(to->options));
}

agent_file_state agent_destination_check(agent_destination *to, bool at_once)
{
    int64_t now = agent_now();
    bool is_urgent = to->file.has_missed_write && !agent_destination_is_full(to);
    if (!at_once && !is_urgent && now - to->checked_at < CHECK_NS)
        return AGENT_FILE_INTACT;
    to->checked_at = now;
    return agent_file_check(&to->file);
}

/* A quota does not show here: then the first write fails, and the file is removed again. */
static bool has_room(const agent_file *file)
{
    struct statvfs disk;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < RESUME_BYTES)
        return false;
    return fstatvfs(agent_descriptor_fd(file->descriptor), &disk) != 0 || disk.f_blocks == 0 ||
           disk.f_bavail * disk.f_frsize >= RESUME_BYTES;
}

static jfr_status claim_next_of_loop(agent_destination *to, agent_file *next, jfr_error *err)
{
    jfr_error cause = {0};
    if (claim_numbered(to, next, to->file.number + 1, &cause) != JFR_OK) {
        int os_error = cause.os_error;
        bool may_pass = agent_is_out_of_room(os_error) || os_error == EMFILE || os_error == ENFILE;
        return may_pass ? JFR_END : jfr_error_copy(err, &cause);
    }
    if (!agent_destination_is_full(to) || has_room(next))
        return JFR_OK;
    agent_file_release(next);
    return JFR_END;
}

jfr_status agent_destination_claim_next(agent_destination *to, agent_file_state state,
                                        agent_next_file *next, jfr_error *err)
{
    agent_file *file = &to->file;
    *next = (agent_next_file){.file.descriptor = -1};
    if (state == AGENT_FILE_INTACT || state == AGENT_FILE_FULL)
        return claim_next_of_loop(to, &next->file, err);
    const char *cause = agent_file_state_text(state);
    if (!S_ISREG(file->identity.st_mode))
        return jfr_fail(err, JFR_IO, "%s was %s", file->path, cause);
    next->interruption = state;
    next->takes_chunk_along = state != AGENT_FILE_MOVED && agent_destination_takes_whole_chunks(to);
    if (state == AGENT_FILE_EMPTIED)
        return JFR_OK;
    jfr_error failure;
    if (agent_file_claim_successor(&next->file, file, &failure) == JFR_OK)
        return JFR_OK;
    if (state == AGENT_FILE_MOVED) {
        agent_file_follow(file);
        return JFR_END;
    }
    jfr_error_prefix(&failure, "%s was %s", file->path, cause);
    return jfr_error_copy(err, &failure);
}

static jfr_status replace_file(agent_destination *to, agent_file *next, int64_t now, jfr_error *err)
{
    agent_file *file = &to->file;
    jfr_status status = agent_file_empty(next, err);
    if (status == JFR_OK && !agent_file_release(file) && !agent_destination_is_full(to))
        status = jfr_fail_os(err, errno, "cannot write %s", file->path);
    if (status != JFR_OK) {
        agent_file_release(next);
        return status;
    }
    agent_history_end_file(&to->history, file,
                           agent_destination_is_full(to) ? to->written_at : now);
    next->trusts_size &= file->trusts_size;
    next->watches_path &= file->trusts_size;
    next->survives_full_disk = file->survives_full_disk;
    *file = *next;
    return JFR_OK;
}

jfr_status agent_destination_switch(agent_destination *to, agent_next_file *next, int64_t since,
                                    jfr_error *err)
{
    agent_file *file = &to->file;
    if (next->file.descriptor >= 0)
        JFR_TRY(replace_file(to, &next->file, since, err));
    to->interruption = next->interruption;
    to->resumed_at = since;
    to->history.starts.count = 0;
    file->unused = file->has_missed_write = false;
    file->size = to->inserted_bytes = 0;
    (void)lseek(agent_descriptor_fd(file->descriptor), 0, SEEK_SET);
    if (next->takes_chunk_along)
        agent_destination_begin_chunk(to, since);
    return lend_file(to, err);
}

jfr_status agent_destination_copy_since(agent_destination *to, int64_t *since, const char *path,
                                        agent_meanwhile meanwhile, jfr_error *err)
{
    agent_file_ranges ranges = {0};
    jfr_status status;
    to->is_being_copied = true;
    if (!agent_history_find(&to->history, &to->file, to->finished_bytes, since, &ranges))
        status = jfr_fail_nomem(err);
    else if (ranges.count == 0)
        status = jfr_fail(err, JFR_IO, "nothing of that time has reached the disk");
    else
        status = agent_copy_ranges(ranges.items, ranges.count, path, meanwhile, err);
    to->is_being_copied = false;
    jfr_vec_free(&ranges);
    return status;
}
