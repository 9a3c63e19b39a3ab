#include "agent/recording/history.h"

#include "agent/os/log.h"
#include "base/same_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAX_STARTS = 4096 /* In a file. With fewer starts known, a dump merely reaches further back. */
};

void agent_history_add_chunk(agent_history *history, agent_chunk_start start)
{
    agent_chunk_starts *starts = &history->starts;
    if (starts->count == MAX_STARTS) {
        starts->count /= 2;
        for (size_t at = 1; at < starts->count; at++)
            starts->items[at] = starts->items[2 * at];
    }
    (void)jfr_vec_push(starts, start);
}

void agent_history_end_file(agent_history *history, const agent_file *file, int64_t ended)
{
    agent_past_file past = {.path = strdup(file->path), .ended = ended, .starts = history->starts};
    history->starts = (agent_chunk_starts){0};
    bool is_ours = past.path && stat(file->path, &past.identity) == 0 &&
                   S_ISREG(past.identity.st_mode) &&
                   (!file->trusts_size || (jfr_is_same_file(&past.identity, &file->identity) &&
                                           (uint64_t)past.identity.st_size == file->size));
    if (is_ours && jfr_vec_push(&history->files, past)) {
        history->bytes += (uint64_t)past.identity.st_size;
    } else {
        free(past.path);
        jfr_vec_free(&past.starts);
    }
}

/* An inode's number is given out again, so the size and the time must agree too. */
static bool is_untouched(const agent_past_file *file)
{
    struct stat now;
    const struct stat *then = &file->identity;
    return lstat(file->path, &now) == 0 && jfr_is_same_file(&now, then) &&
           now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

void agent_history_drop_oldest(agent_history *history, bool deletes)
{
    agent_past_file *oldest = history->files.items;
    if (deletes && is_untouched(oldest) && unlink(oldest->path) != 0)
        agent_log("cannot delete %s: %s", oldest->path, strerror(errno));
    history->bytes -= (uint64_t)oldest->identity.st_size;
    free(oldest->path);
    jfr_vec_free(&oldest->starts);
    memmove(oldest, oldest + 1, --history->files.count * sizeof *oldest);
}

static bool add_range(agent_file_ranges *ranges, agent_file_range range,
                      const agent_chunk_starts *starts, int64_t since, int64_t *first)
{
    if (starts->count == 0)
        return true;
    size_t at = 0;
    while (at + 1 < starts->count && starts->items[at + 1].time <= since &&
           starts->items[at + 1].offset < range.end)
        at++;
    range.offset = starts->items[at].offset;
    if (range.offset >= range.end)
        return true;
    *first = JFR_MIN(*first, starts->items[at].time);
    return jfr_vec_push(ranges, range);
}

bool agent_history_find(const agent_history *history, const agent_file *current, uint64_t end,
                        int64_t *since, agent_file_ranges *ranges)
{
    int64_t asked = *since;
    *since = INT64_MAX;
    JFR_VEC_FOR_EACH (file, &history->files) {
        agent_file_range range = {file->path, 0, (uint64_t)file->identity.st_size};
        if (file->ended > asked && is_untouched(file) &&
            !add_range(ranges, range, &file->starts, asked, since))
            return false;
    }
    return add_range(ranges, (agent_file_range){current->path, 0, end}, &history->starts, asked,
                     since);
}

void agent_history_free(agent_history *history)
{
    JFR_VEC_FOR_EACH (file, &history->files) {
        free(file->path);
        jfr_vec_free(&file->starts);
    }
    jfr_vec_free(&history->files);
    jfr_vec_free(&history->starts);
}
