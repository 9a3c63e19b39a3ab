/* From times that depend on the recording to times since the epoch. */
#include "dataset/time_range.h"

#include "base/clamped.h"
#include "base/macros.h"
#include "base/output.h"
#include "base/scratch_file.h"
#include "base/units.h"
#include "dataset/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct time_window_copies {
    size_t count;
    const scan_input *originals;
    scan_input inputs[];
};

typedef struct {
    int64_t start_ns, end_ns;
} time_span;

static int copy_all(int from, int to, size_t *size)
{
    char bytes[1 << 16];
    for (*size = 0;;) {
        ssize_t got = read(from, bytes, sizeof bytes);
        int os_error = got < 0 ? errno : jfr_write_fully(to, bytes, (size_t)got);
        if (got == 0 || (os_error && os_error != EINTR))
            return os_error;
        *size += got > 0 ? (size_t)got : 0;
    }
}

/* The copy is in a file of our own, so mapping it is safe and costs no lasting memory. */
static jfr_status copy_pipe(scan_input *input, jfr_error *err)
{
    bool is_standard_input = strcmp(input->path, "-") == 0;
    const char *name = is_standard_input ? "standard input" : input->path;
    int copy;
    JFR_TRY(jfr_scratch_file(&copy, err));
    int from = is_standard_input ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    int os_error = from < 0 ? errno : copy_all(from, copy, &size);
    const void *data = os_error || !size ? "" : mmap(NULL, size, PROT_READ, MAP_SHARED, copy, 0);
    if (data == MAP_FAILED)
        os_error = errno;
    if (from >= 0)
        close(from);
    close(copy);
    if (os_error)
        return jfr_fail_os(err, os_error, "%s: cannot be copied to a temporary file", name);
    *input = (scan_input){name, data, size};
    return JFR_OK;
}

static jfr_status copy_pipes(time_window *window, const input_files *files, jfr_error *err)
{
    size_t count = window->walk.input_count;
    struct time_window_copies *copies = malloc(sizeof *copies + count * sizeof *copies->inputs);
    if (!copies)
        return jfr_fail_nomem(err);
    copies->count = count;
    copies->originals = window->walk.inputs;
    memcpy(copies->inputs, window->walk.inputs, count * sizeof *copies->inputs);
    window->copies = copies;
    window->walk.inputs = copies->inputs;
    JFR_VEC_FOR_EACH (file, &files->list) {
        if (file->is_pipe) {
            JFR_TRY(copy_pipe(&copies->inputs[file->input], err));
            file->source = copies->inputs[file->input];
        }
    }
    return JFR_OK;
}

/* Damage is left for the scan itself to report. */
static jfr_status widen_span(time_span *span, const input_file *file, jfr_error *err)
{
    jfr_reader *reader;
    jfr_status status = input_file_open(file, &reader, NULL);
    for (jfr_chunk *chunk; reader && status != JFR_END && status != JFR_NOMEM;) {
        status = jfr_reader_next(reader, &chunk, NULL);
        if (chunk) {
            const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
            span->start_ns = JFR_MIN(span->start_ns, info->start_ns);
            span->end_ns = JFR_MAX(span->end_ns, chunk_end_ns(info));
        }
        jfr_chunk_free(chunk);
    }
    jfr_reader_close(reader);
    return status == JFR_NOMEM ? jfr_fail_nomem(err) : JFR_OK;
}

/* On the recording's first day, or on the next if that comes nearer to the recording. */
static int64_t time_of_day_ns(int64_t ns, time_span span)
{
    double best_distance = 0;
    int64_t best_seconds = 0;
    for (int day = 0; day < 2; day++) {
        struct tm when = {0};
        localtime_r(&(time_t){span.start_ns / NS_PER_SECOND}, &when);
        int seconds = (int)(ns / NS_PER_SECOND);
        when = (struct tm){.tm_year = when.tm_year,
                           .tm_mon = when.tm_mon,
                           .tm_mday = when.tm_mday + day,
                           .tm_hour = seconds / 3600,
                           .tm_min = seconds / 60 % 60,
                           .tm_sec = seconds % 60,
                           .tm_isdst = -1};
        int64_t epoch_seconds = mktime(&when);
        double at = (double)epoch_seconds * 1e9;
        double distance = JFR_MAX((double)span.start_ns - at, at - (double)span.end_ns);
        distance = JFR_MAX(distance, 0);
        if (day == 0 || distance < best_distance) {
            best_seconds = epoch_seconds;
            best_distance = distance;
        }
    }
    return add_clamped(multiply_clamped(best_seconds, NS_PER_SECOND), ns % NS_PER_SECOND);
}

static int64_t resolve(time_point point, time_span span, int64_t unset_ns)
{
    switch (point.anchor) {
    case TIME_EPOCH:
        return point.ns;
    case TIME_FROM_START:
        return add_clamped(span.start_ns, point.ns);
    case TIME_FROM_END:
        return add_clamped(span.end_ns, point.ns);
    case TIME_OF_DAY:
        return time_of_day_ns(point.ns, span);
    default:
        return unset_ns;
    }
}

jfr_status time_window_open(time_window *window, const time_range *range, const scan_options *walk,
                            jfr_error *err)
{
    *window = (time_window){.walk = *walk};
    time_span span = {INT64_MAX, INT64_MIN};
    bool needs_span = range->from.anchor > TIME_EPOCH || range->to.anchor > TIME_EPOCH;
    if (needs_span || range->copy_pipes) {
        input_files files;
        jfr_status status = input_files_list(&files, walk, err);
        if (status == JFR_OK)
            status = copy_pipes(window, &files, err);
        for (size_t at = 0; needs_span && at < files.list.count && status == JFR_OK; at++)
            status = widen_span(&span, &files.list.items[at], err);
        input_files_free(&files);
        JFR_TRY(status);
    }
    window->from_ns = resolve(range->from, span, INT64_MIN);
    window->to_ns = resolve(range->to, span, INT64_MAX);
    return JFR_OK;
}

void time_window_close(time_window *window)
{
    const struct time_window_copies *copies = window->copies;
    for (size_t at = 0; copies && at < copies->count; at++) {
        const scan_input *input = &copies->inputs[at];
        if (!copies->originals[at].data && input->data && input->size > 0)
            munmap((void *)input->data, input->size);
    }
    free(window->copies);
    window->copies = NULL;
}
