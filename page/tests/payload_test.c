/* A model goes into a page and comes back the same; a spoilt page is refused. */
#include "page/page.h"
#include "page/sections.h"
#include "profile/time_cells.h"
#include "testing/unit.h"

#include <stdio.h>
#include <unistd.h>

enum {
    BUCKET_NS = 20000000,
    MANY_STACKS = 20000, /* Several blocks. */
    MANY_NAMES = 30000,  /* More than a label of two bytes can number. */
};

static const int64_t start_ns = 1700000000000000000;

static uint32_t add_numbered(profile *model, const char *stem, uint64_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s%u", stem, (unsigned)number);
    return profile_add_string(model, jfr_string_of(text));
}

static profile_frame random_frame(profile *model, uint64_t *seed, uint64_t choices)
{
    uint64_t number = test_random(seed) % choices;
    profile_location location = {.class_name =
                                     number % 5 ? add_numbered(model, "a/Class", number / 9) : 0,
                                 .method_name = add_numbered(model, "method", number),
                                 .line = (int32_t)(number % 7) - 1,
                                 .bci = (int32_t)(number % 3)};
    return frame_of(profile_add_location(model, location), (frame_type)(test_random(seed) % 8));
}

static void add_random_samples(profile *model, profile_kind kind, size_t count, uint64_t seed)
{
    profile_frame frames[12];
    for (; count > 0; count--) {
        size_t depth = 1 + test_random(&seed) % JFR_COUNT_OF(frames);
        for (size_t at = 0; at < depth; at++)
            frames[at] = random_frame(model, &seed, at < 2 ? 2 : MANY_NAMES);
        int64_t id = (int64_t)(test_random(&seed) % 6);
        profile_thread thread = {id, id + 1, -id, add_numbered(model, "worker-", (uint64_t)id), 0};
        sample_key key = {
            .stack = profile_add_inferred_stack(
                model, (profile_stack){frames, (uint32_t)depth, (uint16_t)(count % 3 % depth)}),
            .thread = id ? profile_add_thread(model, thread) : 0,
            .object_class = count % 2 ? random_frame(model, &seed, 9) : NO_FRAME,
            .time_ns = count % 11 ? start_ns + (int64_t)(test_random(&seed) % 99) * BUCKET_NS : 0};
        int64_t total = (int64_t)test_random(&seed) >> test_random(&seed) % 64;
        profile_add_sample(model, kind, &key, 1 + id, total);
    }
}

static profile *random_model(size_t stacks)
{
    profile *model = profile_new();
    assert_non_null(model);
    model->bucket_ns = BUCKET_NS;
    add_random_samples(model, KIND_CPU, stacks / 10, 1);
    add_random_samples(model, KIND_ALLOC, stacks, 2);
    model->series[KIND_ALLOC].unit = UNIT_BYTES;
    return model;
}

static jfr_buffer page_of(const profile *model, page_options options)
{
    char path[] = "/tmp/jfrkit-page-XXXXXX";
    close(mkstemp(path));
    jfr_output *output;
    assert_int_equal(jfr_output_open(&output, path, (jfr_output_opts){0}, NULL), JFR_OK);
    assert_int_equal(write_html(model, &options, output, NULL), JFR_OK);
    uint64_t size;
    assert_int_equal(jfr_output_commit(output, &size, NULL), JFR_OK);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    jfr_buffer page = {0};
    page.size = fread(jfr_buffer_reserve(&page, size), 1, size, file);
    assert_int_equal(page.size, size);
    fclose(file);
    unlink(path);
    return page;
}

/* Of the latest through_page(). */
static diagnostic_log read_notes;
static page_reports read_reports;

/* Writes the model, frees it, and reads the page into a new one. */
static profile *through_page(profile *model, page_options options)
{
    jfr_buffer page = page_of(model, options);
    profile_free(model);
    profile *copy = profile_new();
    assert_true(is_own_html(jfr_buffer_string(&page)));
    diagnostic_log_free(&read_notes);
    jfr_listener listener = diagnostic_log_hold_back(&read_notes, &(jfr_listener){0});
    assert_int_equal(
        read_own_html(copy, &read_reports, jfr_buffer_string(&page), "page", &listener, NULL),
        JFR_OK);
    jfr_buffer_free(&page);
    return copy;
}

static void describe_frame(jfr_buffer *out, const profile *model, profile_frame frame)
{
    const profile_location *location = profile_location_at(model, frame_location(frame));
    jfr_buffer_printf(out, "%s|%s|%d|%d|%d;", profile_string_at(model, location->class_name).data,
                      profile_string_at(model, location->method_name).data, location->line,
                      location->bci, frame_type_of(frame));
}

/* Of every sample, in no order, and whatever the numbering. */
static uint64_t digest_of(const profile *model, profile_kind kind)
{
    uint64_t digest = 0;
    jfr_buffer text = {0}, frames = {0};
    JFR_VEC_FOR_EACH (sample, &model->series[kind].samples) {
        text.size = 0;
        profile_stack stack = profile_stack_at(model, sample->key.stack, &frames);
        jfr_buffer_put_varint(&text, stack.inferred_depth);
        for (uint32_t at = 0; at < stack.depth; at++)
            describe_frame(&text, model, stack.frames[at]);
        describe_frame(&text, model, sample->key.object_class);
        const profile_thread *thread = profile_thread_at(model, sample->key.thread);
        jfr_buffer_put_string(&text, profile_string_at(model, thread->name));
        int64_t numbers[] = {thread->id,          thread->java_id, thread->os_id,
                             sample->key.time_ns, sample->count,   sample->total};
        jfr_buffer_put(&text, numbers, sizeof numbers);
        digest += jfr_hash_bytes(text.data, text.size, 0);
    }
    jfr_buffer_free(&text);
    jfr_buffer_free(&frames);
    return digest;
}

static sample_key key_of(profile *model, const char *name)
{
    profile_frame frame = profile_add_named_frame(model, jfr_string_of(name), FRAME_PLAIN);
    return (sample_key){.stack = profile_add_stack(model, &frame, 1)};
}

static bool has_string(const profile *model, const char *text)
{
    return jfr_interner_find(&model->strings, text, strlen(text)) != JFR_ABSENT;
}

TEST(every_sample_comes_back_with_its_types_thread_class_and_time)
{
    profile *model = random_model(MANY_STACKS);
    uint64_t cpu = digest_of(model, KIND_CPU), alloc = digest_of(model, KIND_ALLOC);
    profile *copy = through_page(model, (page_options){.jobs = 2});
    assert_true(copy->series[KIND_ALLOC].samples.count > MANY_STACKS * 9 / 10);
    assert_int_equal(digest_of(copy, KIND_CPU), cpu);
    assert_int_equal(digest_of(copy, KIND_ALLOC), alloc);
    profile_free(copy);
}

TEST(the_page_is_the_same_for_any_number_of_jobs)
{
    profile *model = random_model(MANY_STACKS);
    jfr_buffer one = page_of(model, (page_options){.jobs = 1});
    jfr_buffer five = page_of(model, (page_options){.jobs = 5});
    assert_true(jfr_string_equal(jfr_buffer_string(&one), jfr_buffer_string(&five)));
    jfr_buffer_free(&one);
    jfr_buffer_free(&five);
    profile_free(model);
}

TEST(what_was_recorded_comes_back)
{
    profile *model = random_model(20);
    model->start_ns = start_ns;
    model->end_ns = start_ns + 5;
    model->series[KIND_ALLOC].period = 512;
    model->series[KIND_ALLOC].truncated_count = 3;
    process_info process = {.jvm = {.pid = 42, .name = "VM", .version = "25"}, .end_ns = 7};
    assert_true(jfr_vec_push(&model->processes, process));
    assert_true(jfr_vec_push(&model->gc_pauses, (profile_pause){start_ns - 9, 1000}));
    jfr_diagnostic note = {.code = "code", .text = "a note", .kind = "cpu", .advice = "do so"};
    page_reports reports = {0};
    jfr_buffer_put_text(&reports.json[REPORT_LEAKS], "{}");

    profile *copy = through_page(
        model, (page_options){
                   .diagnostics = &note, .diagnostic_count = 1, .reports = &reports, .jobs = 1});
    assert_int_equal(copy->end_ns - copy->start_ns, 5);
    assert_int_equal(copy->bucket_ns, BUCKET_NS);
    assert_int_equal(copy->series[KIND_ALLOC].unit, UNIT_BYTES);
    assert_int_equal(copy->series[KIND_ALLOC].period, 512);
    assert_int_equal(copy->series[KIND_ALLOC].truncated_count, 3);
    assert_memory_equal(copy->processes.items, &process, sizeof process);
    assert_int_equal(copy->gc_pauses.items[0].start_ns, start_ns - 9);
    assert_string_equal(read_notes.list.items[0].text, "page: a note; do so");
    assert_string_equal(read_notes.list.items[0].kind, "cpu");
    assert_string_equal(jfr_buffer_text(&read_reports.json[REPORT_LEAKS]), "{}");
    page_reports_free(&reports);
    profile_free(copy);
}

TEST(a_name_that_no_sample_uses_stays_out_of_the_page)
{
    profile *model = profile_new();
    key_of(model, "secret");
    profile_add_thread(model, (profile_thread){.name = add_numbered(model, "thread", 1)});
    sample_key key = key_of(model, "shown");
    profile_add_sample(model, KIND_TEXT, &key, 1, 1);
    profile *copy = through_page(model, (page_options){.jobs = 1});
    assert_true(has_string(copy, "shown"));
    assert_false(has_string(copy, "secret"));
    assert_false(has_string(copy, "thread1"));
    profile_free(copy);
}

TEST(of_a_difference_only_the_new_side_is_read_with_a_note)
{
    profile *model = profile_new();
    sample_key key = key_of(model, "work");
    profile_add_sample(model, KIND_TEXT, &key, 10, 10);
    key.process = 1;
    profile_add_sample(model, KIND_TEXT, &key, 3, 3);
    profile *copy = through_page(model, (page_options){.diff = true, .jobs = 1});
    assert_int_equal(copy->series[KIND_TEXT].samples.count, 1);
    assert_int_equal(copy->series[KIND_TEXT].samples.items[0].count, 3);
    assert_int_equal(read_notes.list.count, 1);
    profile_free(copy);
}

TEST(of_many_snapshots_the_latest_of_each_process_is_kept_and_read)
{
    profile *model = profile_new();
    model->bucket_ns = BUCKET_NS;
    for (uint32_t at = 0; at < 30000; at++) {
        sample_key key = key_of(model, "keep");
        key.thread = profile_add_thread(model, (profile_thread){.id = 1 + at % 1000});
        key.process = at / 1000 % 2;
        key.time_ns = start_ns + at / 1000;
        profile_add_snapshot(model, KIND_LIVE, (profile_snapshot){key.time_ns, key.process});
        profile_add_sample(model, KIND_LIVE, &key, 1, 1);
    }
    coarsen_times(model);
    assert_int_equal(model->series[KIND_LIVE].snapshots.count, 8);
    assert_int_equal(model->series[KIND_LIVE].samples.count, 8000);
    profile *copy = through_page(model, (page_options){.jobs = 1});
    assert_int_equal(copy->series[KIND_LIVE].samples.count, 2000);
    JFR_VEC_FOR_EACH (sample, &copy->series[KIND_LIVE].samples)
        assert_true(sample->key.time_ns >= start_ns + 28);
    profile_free(copy);
}

TEST(a_title_cannot_pass_for_markup_or_for_a_part)
{
    profile *model = random_model(20);
    uint64_t digest = digest_of(model, KIND_ALLOC);
    const char *title = "{{sections}}\n</title><script type=\"application/gzip\">AAAA</script>";
    profile *copy = through_page(model, (page_options){.title = title, .jobs = 1});
    assert_int_equal(digest_of(copy, KIND_ALLOC), digest);
    profile_free(copy);
}

static jfr_error refusal_of(jfr_string text)
{
    profile *model = profile_new();
    jfr_error error = {0};
    assert_int_not_equal(
        read_own_html(model, &read_reports, text, "p.html", &(jfr_listener){0}, &error), JFR_OK);
    profile_free(model);
    return error;
}

TEST(a_cut_damaged_newer_or_foreign_page_is_refused_by_name)
{
    profile *model = random_model(20);
    jfr_buffer page = page_of(model, (page_options){.jobs = 1});
    const char *text = jfr_buffer_text(&page);
    char *second = strstr(strstr(text, "application/gzip") + 1, "application/gzip");
    assert_string_equal(refusal_of((jfr_string){text, (size_t)(second + 70 - text)}).message,
                        "p.html: part 2 of the page's data is cut short or missing");
    second[70] = second[70] == 'A' ? 'B' : 'A';
    assert_string_equal(refusal_of(jfr_buffer_string(&page)).message,
                        "p.html: part 2 of the page's data is damaged");
    strstr(text, "content=\"2\"")[strlen("content=\"")] = '3';
    assert_int_equal(refusal_of(jfr_buffer_string(&page)).status, JFR_UNSUPPORTED);
    assert_false(is_own_html(jfr_string_of("<!DOCTYPE html><title>Flame graph</title>")));
    assert_false(is_own_html((jfr_string){0}));
    jfr_buffer_free(&page);
    profile_free(model);
}

enum {
    MAX_SECTIONS = 16
};

typedef struct {
    jfr_string tag;
    jfr_buffer data;
} open_section;

static size_t open_sections(const jfr_buffer *page, open_section *sections)
{
    jfr_string rest = jfr_buffer_string(page);
    size_t count = 0;
    for (packed_section packed; next_section(&rest, &packed); count++) {
        assert_true(count < MAX_SECTIONS - 1);
        sections[count] = (open_section){.tag = packed.tag};
        assert_int_equal(unpack_section(&packed, &sections[count].data), JFR_OK);
        if (jfr_string_is(packed.tag, "end"))
            return count + 1;
    }
    fail();
    return 0;
}

/* Gives the digest of the page's CPU samples, which follows every number that was let through. */
static jfr_status read_sections(const open_section *sections, size_t count, uint64_t *digest)
{
    static section_packer packer;
    jfr_buffer page = {0};
    jfr_buffer_put_text(&page, "<meta name=\"jfrkit-page\" content=\"2\">");
    for (size_t at = 0; at < count; at++)
        pack_section(&packer, sections[at].tag, &sections[at].data, &page);
    profile *model = profile_new();
    jfr_status status = read_own_html(model, &read_reports, jfr_buffer_string(&page), "page",
                                      &(jfr_listener){0}, NULL);
    *digest = digest_of(model, KIND_CPU);
    profile_free(model);
    jfr_buffer_free(&page);
    return status;
}

TEST(unknown_sections_and_fields_are_passed_over_and_nonsense_does_no_harm)
{
    profile *model = profile_new();
    model->bucket_ns = BUCKET_NS;
    add_random_samples(model, KIND_CPU, 6, 3);
    jfr_buffer page = page_of(model, (page_options){.jobs = 1});
    open_section sections[MAX_SECTIONS];
    size_t count = open_sections(&page, sections);
    uint64_t digest;
    for (open_section *section = sections; section < sections + count; section++) {
        size_t size = section->data.size;
        for (size_t at = 0; at < size; at++) {
            section->data.data[at] ^= 0xff;
            read_sections(sections, count, &digest);
            section->data.data[at] ^= 0xff;
            section->data.size = at;
            assert_int_equal(read_sections(sections, count, &digest), JFR_CORRUPT);
            section->data.size = size;
        }
        jfr_buffer_put_text(&section->data, "a later field");
    }
    sections[count] = sections[count - 1];
    sections[count++ - 1] = (open_section){.tag = jfr_string_of("later")};
    assert_int_equal(read_sections(sections, count, &digest), JFR_OK);
    assert_int_equal(digest, digest_of(model, KIND_CPU));
    for (size_t at = 0; at < count; at++)
        jfr_buffer_free(&sections[at].data);
    jfr_buffer_free(&page);
    profile_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_comes_back_with_its_types_thread_class_and_time),
        cmocka_unit_test(the_page_is_the_same_for_any_number_of_jobs),
        cmocka_unit_test(what_was_recorded_comes_back),
        cmocka_unit_test(a_name_that_no_sample_uses_stays_out_of_the_page),
        cmocka_unit_test(of_a_difference_only_the_new_side_is_read_with_a_note),
        cmocka_unit_test(of_many_snapshots_the_latest_of_each_process_is_kept_and_read),
        cmocka_unit_test(a_title_cannot_pass_for_markup_or_for_a_part),
        cmocka_unit_test(a_cut_damaged_newer_or_foreign_page_is_refused_by_name),
        cmocka_unit_test(unknown_sections_and_fields_are_passed_over_and_nonsense_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
