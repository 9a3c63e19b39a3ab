#include "cli/jfr2flame/fleet.h"

#include "base/workers.h"
#include "cli/jfr2flame/conversion.h"
#include "cli/jfr2flame/fleet_plan.h"

#include <pthread.h>

/* A file's messages wait for those of the files before it, so that their order is the inputs'. */
typedef struct {
    const char *input;
    jfr_buffer messages; /* Each is its level, its text and a NUL. */
    bool is_done;
} file_report;

typedef struct {
    const settings *settings;
    fleet_plan plan;
    file_report *reports;
    unsigned jobs_per_file;
    uint64_t total_bytes;
    pthread_mutex_t lock; /* Of the rest. */
    size_t next_to_tell, converted;
    uint64_t done_bytes;
    jfr_error failure;
} fleet;

static void hold_message(void *context, message_level level, const char *text)
{
    file_report *report = context;
    jfr_buffer_put_u8(&report->messages, (uint8_t)level);
    if (!strstr(text, report->input))
        jfr_buffer_printf(&report->messages, "%s: ", report->input);
    jfr_buffer_put(&report->messages, text, strlen(text) + 1);
}

static void tell_finished_reports(fleet *f)
{
    const message_sink *console = console_sink();
    for (; f->next_to_tell < f->plan.files.count && f->reports[f->next_to_tell].is_done;
         f->next_to_tell++) {
        jfr_buffer *messages = &f->reports[f->next_to_tell].messages;
        if (messages->failed)
            jfr_error_set(&f->failure, JFR_NOMEM, "out of memory");
        for (size_t at = 0; !messages->failed && at < messages->size;) {
            const char *text = (const char *)messages->data + at + 1;
            console->say(console->context, messages->data[at], text);
            at += strlen(text) + 2;
        }
        jfr_buffer_free(messages);
    }
    console->progress(console->context, f->done_bytes, f->total_bytes);
}

static void convert_file(void *context, size_t index, unsigned worker)
{
    (void)worker;
    fleet *f = context;
    fleet_file *file = &f->plan.files.items[index];
    file_report *report = &f->reports[index];
    report->input = file->input;
    conversion c = {f->settings,
                    {&file->input, 1},
                    file->output,
                    f->jobs_per_file,
                    .messages = {.say = hold_message, .context = report}};
    pthread_mutex_lock(&f->lock);
    bool has_stopped = f->failure.status != JFR_OK;
    pthread_mutex_unlock(&f->lock);

    jfr_error err;
    jfr_status status = has_stopped ? JFR_END : convert(&c, &err);
    if (status != JFR_OK && !has_stopped && !c.output_failed)
        hold_message(report, MESSAGE_DAMAGE, err.message);

    pthread_mutex_lock(&f->lock);
    if (c.output_failed && f->failure.status == JFR_OK)
        f->failure = err;
    f->converted += status == JFR_OK;
    f->done_bytes += file->size_bytes;
    report->is_done = true;
    tell_finished_reports(f);
    pthread_mutex_unlock(&f->lock);
}

static jfr_status run_fleet(fleet *f, const char *directory, jfr_error *err)
{
    size_t count = f->plan.files.count;
    unsigned jobs = f->settings->input.jobs;
    f->reports = calloc(count, sizeof *f->reports);
    if (!f->reports)
        return jfr_fail_nomem(err);
    f->jobs_per_file = (unsigned)((jobs + count - 1) / count);
    JFR_VEC_FOR_EACH (file, &f->plan.files)
        f->total_bytes += file->size_bytes;
    jfr_parallel_for(jobs, count, convert_file, f);
    JFR_TRY(jfr_error_copy(err, &f->failure));
    if (f->converted == 0)
        return jfr_fail(err, JFR_CORRUPT, "no input could be converted");
    say(console_sink(), MESSAGE_NOTE, "converted %zu of %zu files into %s", f->converted, count,
        directory);
    return JFR_OK;
}

jfr_status convert_fleet(const settings *s, const destination *to, jfr_error *err)
{
    JFR_TRY(cli_make_directory(to->output, err));
    fleet f = {.settings = s, .lock = PTHREAD_MUTEX_INITIALIZER};
    jfr_status status = fleet_plan_make(&f.plan, to, s->output_format->extensions[0], err);
    if (status == JFR_OK)
        status = run_fleet(&f, to->output, err);
    free(f.reports);
    fleet_plan_free(&f.plan);
    return status;
}
