#include "cli/jfr2flame/each_file.h"

#include "base/workers.h"
#include "cli/jfr2flame/output_names.h"
#include "cli/jfr2flame/outputs.h"

#include <pthread.h>

/* A file's messages wait for those of the files before it, so that their order is the inputs'. */
typedef struct {
    diagnostic_log log;
    bool is_done;
} file_report;

typedef struct {
    const conversion *options; /* All but its inputs apply to each file. */
    named_files plan;
    file_report *reports;
    unsigned jobs_per_file;
    uint64_t total_bytes;
    pthread_mutex_t lock; /* Of the rest. */
    size_t next_report, converted;
    uint64_t done_bytes;
    jfr_error failure;
} batch;

/* Each names its input, since many are converted. */
static void send_diagnostics(const diagnostic_log *log, const char *input)
{
    JFR_VEC_FOR_EACH (each, &log->list) {
        jfr_diagnostic about = *each;
        about.file = input;
        bool names_input = strstr(each->text, input);
        diagnose(console_listener(), about, "%s%s%s", names_input ? "" : input,
                 names_input ? "" : ": ", each->text);
    }
}

static void send_finished_reports(batch *f)
{
    for (; f->next_report < f->plan.files.count && f->reports[f->next_report].is_done;
         f->next_report++) {
        diagnostic_log *log = &f->reports[f->next_report].log;
        if (log->failed)
            jfr_error_set(&f->failure, JFR_NOMEM, "out of memory");
        send_diagnostics(log, f->plan.files.items[f->next_report].input);
        diagnostic_log_free(log);
    }
    progress_send(console_listener(), f->done_bytes, f->total_bytes);
}

static void convert_file(void *context, size_t index, unsigned worker)
{
    (void)worker;
    batch *f = context;
    named_file *file = &f->plan.files.items[index];
    file_report *report = &f->reports[index];
    conversion c = *f->options;
    c.inputs.inputs = &(jfr_input){.path = file->input};
    c.inputs.input_count = 1;
    c.inputs.jobs = f->jobs_per_file;
    c.listener = diagnostic_log_hold_back(&report->log, console_listener());
    pthread_mutex_lock(&f->lock);
    bool has_stopped = f->failure.status != JFR_OK;
    pthread_mutex_unlock(&f->lock);

    jfr_error err;
    bool output_failed = false;
    jfr_status status = has_stopped ? JFR_END
                                    : convert_checked(&c, (cli_words){&file->input, 1},
                                                      file->output, &output_failed, &err);
    if (status != JFR_OK && !has_stopped && !output_failed)
        diagnose_damage(&c.listener, "unreadable-input", file->input, "%s", err.message);

    pthread_mutex_lock(&f->lock);
    if (output_failed && f->failure.status == JFR_OK)
        f->failure = err;
    f->converted += status == JFR_OK;
    f->done_bytes += file->size_bytes;
    report->is_done = true;
    send_finished_reports(f);
    pthread_mutex_unlock(&f->lock);
}

static jfr_status run_batch(batch *f, const char *directory, jfr_error *err)
{
    size_t count = f->plan.files.count;
    unsigned jobs = (unsigned)f->options->inputs.jobs;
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
    diagnose_note(console_listener(), "converted", "converted %zu of %zu files into %s",
                  f->converted, count, directory);
    return JFR_OK;
}

jfr_status convert_each_file(const conversion *options, const destination *to, jfr_error *err)
{
    JFR_TRY(cli_make_directory(to->output, err));
    batch f = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    jfr_status status = named_files_make(&f.plan, to, options->format->extensions[0], err);
    if (status == JFR_OK)
        status = run_batch(&f, to->output, err);
    free(f.reports);
    named_files_free(&f.plan);
    return status;
}
