#include "cli/jfr2flame/output_names.h"

#include "base/interner.h"
#include "cli/jfr2flame/earlier_output.h"
#include "convert/inputs/content.h"

#include <ctype.h>
#include <sys/stat.h>

enum {
    LONGEST_STEM = 200 /* Leaves room within a file name's 255 bytes. */
};

typedef struct {
    uint64_t device, inode;
} file_identity;

typedef struct {
    named_files *plan;
    const destination *to;
    const char *extension;
    jfr_interner inputs; /* Their identities. */
    jfr_interner stems, taken;
    JFR_VEC(size_t) stem_uses;
    jfr_buffer text, key;
    bool only_recordings; /* Of the directory that is being listed. */
    size_t passed_over;
} planner;

static bool identify(const char *path, file_identity *identity, uint64_t *size_bytes)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return false;
    *identity = (file_identity){info.st_dev, info.st_ino};
    if (size_bytes)
        *size_bytes = (uint64_t)info.st_size;
    return true;
}

/* Some file systems take two names that differ in case for one. */
static uint32_t intern_in_any_case(planner *p, jfr_interner *names, jfr_string name)
{
    p->key.size = 0;
    for (size_t at = 0; at < name.size; at++)
        jfr_buffer_put_u8(&p->key, (uint8_t)tolower((uint8_t)name.data[at]));
    return p->key.failed ? JFR_ABSENT : jfr_intern(names, p->key.data, p->key.size);
}

static jfr_status add_input(void *context, const char *path)
{
    planner *p = context;
    if (p->only_recordings && !has_recording_name(path) && probe_file(path) != CONTENT_RECORDING) {
        if (p->passed_over++ == 0)
            diagnose_note(console_listener(), "passed-over",
                          "passed over %s and any other file that is no recording", path);
        return JFR_OK;
    }
    named_file file = {.input = jfr_arena_copy(&p->plan->names, path, strlen(path))};
    file_identity identity;
    if (identify(path, &identity, &file.size_bytes) &&
        jfr_intern(&p->inputs, &identity, sizeof identity) == JFR_ABSENT)
        return JFR_NOMEM;
    uint32_t stem = intern_in_any_case(p, &p->stems, stem_of(path));
    if (!file.input || stem == JFR_ABSENT || !jfr_vec_push(&p->plan->files, file) ||
        (stem == p->stem_uses.count && !jfr_vec_push(&p->stem_uses, 0)))
        return JFR_NOMEM;
    p->stem_uses.items[stem]++;
    return JFR_OK;
}

/* The length of the directories that all inputs begin with. */
static size_t shared_directories(const named_files *plan)
{
    const char *first = plan->files.items[0].input;
    size_t length = strlen(first);
    JFR_VEC_FOR_EACH (file, &plan->files) {
        size_t at = 0;
        while (at < length && first[at] == file->input[at])
            at++;
        length = at;
    }
    while (length > 0 && first[length - 1] != '/')
        length--;
    return length;
}

/* app, or where several inputs are called so, with their directories: host1_app. */
static void put_stem(planner *p, const char *path, size_t shared)
{
    jfr_string stem = stem_of(path);
    uint32_t index = intern_in_any_case(p, &p->stems, stem);
    size_t start = p->text.size;
    if (index < p->stem_uses.count && p->stem_uses.items[index] > 1) {
        const char *end = base_name_of(path).data;
        for (const char *at = path + shared + strspn(path + shared, "./"); at < end; at++)
            jfr_buffer_put_u8(&p->text, *at == '/' ? '_' : (uint8_t)*at);
    }
    jfr_buffer_put_string(&p->text, stem);
    jfr_string whole = {jfr_buffer_string(&p->text).data + start, p->text.size - start};
    p->text.size = start + jfr_string_cut(whole, LONGEST_STEM).size;
}

static jfr_status name_output(planner *p, named_file *file, size_t shared, jfr_error *err)
{
    const char *directory = p->to->output;
    p->text.size = 0;
    jfr_buffer_printf(&p->text, "%s%s", directory,
                      jfr_string_ends_with(jfr_string_of(directory), "/") ? "" : "/");
    put_stem(p, file->input, shared);
    size_t stem_end = p->text.size;
    for (uint32_t number = 1, known = jfr_interner_count(&p->taken), index = 0;; number++) {
        p->text.size = stem_end;
        if (number > 1)
            jfr_buffer_printf(&p->text, "-%u", number);
        jfr_buffer_put_text(&p->text, p->extension);
        index = intern_in_any_case(p, &p->taken, jfr_buffer_string(&p->text));
        if (index == JFR_ABSENT || p->text.failed)
            return jfr_fail_nomem(err);
        if (index == known)
            break;
    }
    file->output = jfr_arena_copy(&p->plan->names, p->text.data, p->text.size);
    if (!file->output)
        return jfr_fail_nomem(err);
    file_identity identity;
    if (identify(file->output, &identity, NULL) &&
        jfr_interner_find(&p->inputs, &identity, sizeof identity) != JFR_ABSENT)
        return jfr_fail(err, JFR_INVALID, "the output %s would overwrite an input", file->output);
    return check_replaceable(file->output, "move it, or name another directory", err);
}

static jfr_status make_plan(planner *p, jfr_error *err)
{
    for (size_t at = 0; at < p->to->inputs.count; at++) {
        const char *path = p->to->inputs.items[at];
        p->only_recordings = is_directory(path) && probe_directory(path) == CONTENT_RECORDING;
        if (jfr_list_files(path, add_input, p, NULL) != JFR_OK)
            return jfr_fail_nomem(err);
    }
    if (p->plan->files.count == 0)
        return jfr_fail(err, JFR_NOT_JFR, "%s holds no files", p->to->inputs.items[0]);
    size_t shared = shared_directories(p->plan);
    JFR_VEC_FOR_EACH (file, &p->plan->files)
        JFR_TRY(name_output(p, file, shared, err));
    return JFR_OK;
}

jfr_status named_files_make(named_files *plan, const destination *to, const char *extension,
                            jfr_error *err)
{
    *plan = (named_files){0};
    planner p = {.plan = plan, .to = to, .extension = extension};
    jfr_status status = make_plan(&p, err);
    jfr_interner_free(&p.inputs);
    jfr_interner_free(&p.stems);
    jfr_interner_free(&p.taken);
    jfr_vec_free(&p.stem_uses);
    jfr_buffer_free(&p.text);
    jfr_buffer_free(&p.key);
    return status;
}

void named_files_free(named_files *plan)
{
    jfr_vec_free(&plan->files);
    jfr_arena_free(&plan->names);
}
