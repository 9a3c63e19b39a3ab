#include "cli/jfr2flame/sorted_inputs.h"

#include "cli/jfr2flame/directory.h"
#include "cli/jfr2flame/probe.h"

#include <unistd.h>

static jfr_status add_recording(void *context, const char *file)
{
    sorted_inputs *sorted = context;
    const char *path = jfr_arena_copy(&sorted->names, file, strlen(file));
    return path && jfr_vec_push(&sorted->recordings, (scan_input){.path = path}) ? JFR_OK
                                                                                 : JFR_NOMEM;
}

static jfr_status add_file(void *context, const char *file)
{
    sorted_inputs *sorted = context;
    content_kind content = probe_input(file);
    if (content != CONTENT_COLLAPSED && content != CONTENT_PAGE)
        return add_recording(sorted, file);
    const char *path = jfr_arena_copy(&sorted->names, file, strlen(file));
    return path && jfr_vec_push(&sorted->texts, path) ? JFR_OK : JFR_NOMEM;
}

typedef struct {
    bool has_converted_files;
    bool must_stay_whole;
} directory_contents;

/* The chunk that a JDK 11 is still writing needs its directory, and a broken link would be taken
 * for a wrong argument. */
static jfr_status inspect_file(void *context, const char *file)
{
    directory_contents *survey = context;
    survey->has_converted_files = survey->has_converted_files || is_converted(file);
    survey->must_stay_whole =
        jfr_string_ends_with(jfr_string_of(file), ".part") || access(file, F_OK) != 0;
    return survey->must_stay_whole ? JFR_END : JFR_OK;
}

static jfr_status add_texts(sorted_inputs *sorted, const char *directory,
                            const message_sink *messages)
{
    size_t first = sorted->texts.count, pages = 0;
    JFR_TRY(jfr_list_files(directory, add_file, sorted, NULL));
    for (size_t at = first; at < sorted->texts.count; at++)
        pages += probe_file(sorted->texts.items[at]) == CONTENT_PAGE;
    if (pages > 0 && pages < sorted->texts.count - first)
        say(messages, MESSAGE_NOTE,
            "%s holds pages beside collapsed text; all count, also a page made from that text",
            directory);
    return JFR_OK;
}

static jfr_status add_directory(sorted_inputs *sorted, const char *path,
                                const message_sink *messages)
{
    content_kind content = probe_directory(path);
    if (content == CONTENT_COLLAPSED || content == CONTENT_PAGE)
        return add_texts(sorted, path, messages);
    directory_contents survey = {0};
    if (content == CONTENT_RECORDING)
        jfr_list_files(path, inspect_file, &survey, NULL);
    if (survey.has_converted_files && !survey.must_stay_whole)
        return list_recordings(path, add_recording, sorted, messages);
    return add_recording(sorted, path);
}

jfr_status sort_inputs(sorted_inputs *sorted, cli_words inputs, const message_sink *messages,
                       jfr_error *err)
{
    for (size_t at = 0; at < inputs.count; at++) {
        const char *path = inputs.items[at];
        if ((is_directory(path) ? add_directory(sorted, path, messages) : add_file(sorted, path)) !=
            JFR_OK)
            return jfr_fail_nomem(err);
    }
    return JFR_OK;
}

void sorted_inputs_free(sorted_inputs *sorted)
{
    jfr_vec_free(&sorted->recordings);
    jfr_vec_free(&sorted->texts);
    jfr_arena_free(&sorted->names);
}
