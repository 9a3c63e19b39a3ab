#include "agent/recording/copy.h"

#include "agent/recording/file.h"
#include "base/output.h"
#include "base/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 256 << 10
};

/* Its agent would go on writing to a file that has no name any more. */
static jfr_status check_not_being_recorded(const char *path, jfr_error *err)
{
    struct stat existing;
    if (stat(path, &existing) != 0 || !S_ISREG(existing.st_mode))
        return JFR_OK;
    agent_descriptor other = agent_descriptor_open(path, O_RDONLY | O_NONBLOCK);
    bool is_locked = other >= 0 && flock(agent_descriptor_fd(other), LOCK_SH | LOCK_NB) != 0 &&
                     errno == EWOULDBLOCK;
    agent_descriptor_close(other);
    return is_locked ? jfr_fail(err, JFR_IO, "a recording is still writing %s", path) : JFR_OK;
}

/* A failure to write is left for the commit to report. */
static jfr_status put_range(agent_file_range range, jfr_output *to, char *piece,
                            agent_meanwhile meanwhile, jfr_error *err)
{
    agent_descriptor from = agent_descriptor_open(range.path, O_RDONLY | O_NONBLOCK);
    ssize_t got = from < 0 ? -1 : 1;
    while (range.offset < range.end && got > 0) {
        if (meanwhile.call)
            meanwhile.call(meanwhile.context);
        got = pread(agent_descriptor_fd(from), piece,
                    JFR_MIN(range.end - range.offset, PIECE_BYTES), (off_t)range.offset);
        if (got > 0 && !jfr_output_write(to, piece, (size_t)got))
            break;
        range.offset += got > 0 ? (uint64_t)got : 0;
    }
    agent_descriptor_close(from);
    if (got == 0 && range.end != INT64_MAX)
        return jfr_fail(err, JFR_IO, "%s was cut short while it was copied", range.path);
    return got < 0 ? jfr_fail_os(err, errno, "cannot read %s", range.path) : JFR_OK;
}

jfr_status agent_copy_ranges(const agent_file_range *ranges, size_t count, const char *path,
                             agent_meanwhile meanwhile, jfr_error *err)
{
    const char *source = ranges[count - 1].path;
    struct stat original;
    if (stat(source, &original) != 0)
        return jfr_fail_os(err, errno, "cannot read %s", source);
    jfr_codec had = jfr_codec_of_name(source), wanted = jfr_codec_of_name(path);
    if (!S_ISREG(original.st_mode) || (had != JFR_CODEC_NONE && had != wanted))
        return jfr_fail(err, JFR_INVALID, "cannot copy %s to %s, a file of another kind", source,
                        path);
    JFR_TRY(check_not_being_recorded(path, err));
    jfr_output *to;
    jfr_output_opts opts = {.codec = had == wanted ? JFR_CODEC_NONE : wanted};
    JFR_TRY(jfr_output_open(&to, path, opts, err));
    char *piece = malloc(PIECE_BYTES);
    jfr_status status = piece ? JFR_OK : jfr_fail_nomem(err);
    for (size_t at = 0; at < count && status == JFR_OK; at++)
        status = put_range(ranges[at], to, piece, meanwhile, err);
    free(piece);
    if (status == JFR_OK)
        status = check_not_being_recorded(path, err);
    if (status == JFR_OK)
        return jfr_output_commit(to, NULL, err);
    jfr_output_abandon(to);
    return status;
}

jfr_status agent_copy_range(agent_file_range range, const char *pattern, agent_meanwhile meanwhile,
                            jfr_error *err)
{
    char path[PATH_MAX];
    struct stat original, existing;
    JFR_TRY(agent_file_expand(pattern, 0, path, err));
    if (stat(range.path, &original) == 0 && stat(path, &existing) == 0 &&
        jfr_is_same_file(&existing, &original))
        return JFR_OK;
    return agent_copy_ranges(&range, 1, path, meanwhile, err);
}
