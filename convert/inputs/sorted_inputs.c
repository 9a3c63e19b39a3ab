#include "convert/inputs/sorted_inputs.h"

#include "convert/inputs/content.h"

static jfr_status add_recording(void *context, const char *file)
{
    sorted_inputs *sorted = context;
    const char *path = jfr_arena_copy(&sorted->names, file, strlen(file));
    return path && jfr_vec_push(&sorted->recordings, (jfr_input){.path = path}) ? JFR_OK
                                                                                : JFR_NOMEM;
}

static jfr_status add_file(void *context, const char *file)
{
    sorted_inputs *sorted = context;
    content_kind content = probe_input(file);
    if (content != CONTENT_COLLAPSED && content != CONTENT_PAGE)
        return add_recording(sorted, file);
    const char *path = jfr_arena_copy(&sorted->names, file, strlen(file));
    return path && jfr_vec_push(&sorted->texts, (jfr_input){.path = path}) ? JFR_OK : JFR_NOMEM;
}

static jfr_status add_texts(sorted_inputs *sorted, const char *directory,
                            const jfr_listener *listener)
{
    size_t first = sorted->texts.count, pages = 0;
    JFR_TRY(jfr_list_files(directory, add_file, sorted, NULL));
    for (size_t at = first; at < sorted->texts.count; at++)
        pages += probe_file(sorted->texts.items[at].path) == CONTENT_PAGE;
    if (pages > 0 && pages < sorted->texts.count - first)
        diagnose_note(
            listener, "pages-and-text",
            "%s holds pages beside collapsed text; all count, also a page made from that text",
            directory);
    return JFR_OK;
}

static jfr_status add_directory(sorted_inputs *sorted, const char *path,
                                const jfr_listener *listener)
{
    content_kind content = probe_directory(path);
    if (content == CONTENT_COLLAPSED || content == CONTENT_PAGE)
        return add_texts(sorted, path, listener);
    return add_recording(sorted, path);
}

static jfr_status add_memory(sorted_inputs *sorted, const jfr_input *input)
{
    content_kind content = content_of(input->data, input->size);
    input_list *list = content == CONTENT_COLLAPSED || content == CONTENT_PAGE
                           ? &sorted->texts
                           : &sorted->recordings;
    return jfr_vec_push(list, *input) ? JFR_OK : JFR_NOMEM;
}

jfr_status sort_inputs(sorted_inputs *sorted, const jfr_input *inputs, size_t count,
                       const jfr_listener *listener, jfr_error *err)
{
    for (const jfr_input *input = inputs; input < inputs + count; input++) {
        jfr_status status = input->data ? add_memory(sorted, input)
                            : is_directory(input->path)
                                ? add_directory(sorted, input->path, listener)
                                : add_file(sorted, input->path);
        if (status != JFR_OK)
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
