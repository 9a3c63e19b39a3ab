#include "profile/names.h"
#include "profile/path_order.h"
#include "testing/unit.h"

static void assert_named(const char *stored, name_style style, const char *expected)
{
    jfr_buffer once = {0}, twice = {0};
    put_class_name(&once, jfr_string_of(stored), style);
    assert_string_equal(jfr_buffer_text(&once), expected);
    put_class_name(&twice, jfr_buffer_string(&once), style);
    assert_string_equal(jfr_buffer_text(&twice), expected);
    jfr_buffer_free(&once);
    jfr_buffer_free(&twice);
}

TEST(every_form_of_a_lambda_loses_its_address)
{
    name_style norm = {.norm = true};
    assert_named("p.C$$Lambda$52/299644693", norm, "p.C$$Lambda");
    assert_named("p.C$$Lambda$88+0x00007fb500007a08/360062456", norm, "p.C$$Lambda");
    assert_named("p.C$$Lambda+0x00007ffa1c3d6898/1483136960", norm, "p.C$$Lambda");
    assert_named("p.C$$Lambda/0x00007f2800006a08", norm, "p.C$$Lambda");
    assert_named("p/C$$Lambda.0x00007ff32c0c63f8", norm, "p/C$$Lambda");
    assert_named("java.lang.invoke.LambdaForm$MH/0x0000000800c00400", norm,
                 "java.lang.invoke.LambdaForm$MH");
    assert_named("p/Face$1", norm, "p/Face$1");
    assert_named("p/C$$Lambda$lambda$go$1$1111111111.0x0000000000020aa0", norm, "p/C$$Lambda");
    assert_named("p/C$$Lambda$fa1b2c3d4e5f60718293a4b5c6d7e8f901234560", norm, "p/C$$Lambda");
}

TEST(generated_classes_lose_their_counters_and_others_keep_their_numbers)
{
    name_style norm = {.norm = true};
    assert_named("jdk/proxy2/$Proxy11", norm, "jdk/proxy/$Proxy");
    assert_named("sun.reflect.GeneratedMethodAccessor57", norm,
                 "sun.reflect.GeneratedMethodAccessor");
    assert_named("p/Shop$$EnhancerBySpringCGLIB$$1a2b3c4d", norm, "p/Shop$$EnhancerBySpringCGLIB");
    assert_named("p/Outer$Proxy2", norm, "p/Outer$Proxy2");
    assert_named("p/Outer$ByteBuddyHelper", norm, "p/Outer$ByteBuddyHelper");
}

TEST(classes_and_arrays_take_each_style)
{
    assert_named("java/util/Map$Entry", (name_style){.dot = true}, "java.util.Map$Entry");
    assert_named("[[Ljava/lang/String;", (name_style){.simple = true}, "String[][]");
    assert_named("[B", (name_style){0}, "byte[]");
    assert_named("[unknown]", (name_style){0}, "[unknown]");
    assert_named("p.q.C$$Lambda/0x7f28", (name_style){.simple = true}, "C$$Lambda/0x7f28");
}

TEST(paths_come_out_in_order_with_their_shared_prefixes)
{
    enum {
        COUNT = 20000,
        LONGEST = 14,
    };
    static uint32_t steps[COUNT][LONGEST];
    static sorted_path paths[COUNT];
    uint64_t seed = 6;
    for (unsigned jobs = 1; jobs <= 3; jobs++) {
        for (uint32_t at = 0; at < COUNT; at++) {
            for (size_t step = 0; step < LONGEST; step++)
                steps[at][step] = test_random(&seed) % (step < 6 ? 1 + step % 2 : 4);
            paths[at] = (sorted_path){
                .steps = steps[at], .length = test_random(&seed) % LONGEST, .owner = at};
        }
        assert_true(sort_paths(paths, COUNT, jobs));
        for (const sorted_path *path = paths + 1; path < paths + COUNT; path++) {
            const sorted_path *before = path - 1;
            uint32_t shared = 0;
            while (shared < before->length && shared < path->length &&
                   before->steps[shared] == path->steps[shared])
                shared++;
            assert_int_equal(path->shared, shared);
            if (shared == path->length)
                assert_true(shared == before->length && before->owner < path->owner);
            else if (shared < before->length)
                assert_true(before->steps[shared] < path->steps[shared]);
        }
    }
}

static bool forget_threads_but_drop_the_third(void *context, profile_sample *sample)
{
    (void)context;
    bool is_third = sample->key.thread == 3;
    sample->key.thread = 0;
    return !is_third;
}

TEST(rewriting_joins_equal_samples_and_their_timed_events_follow)
{
    profile *model = profile_new();
    assert_non_null(model);
    profile_series *series = &model->series[KIND_CPU];
    for (uint32_t thread = 1; thread <= 4; thread++) {
        uint32_t index = profile_add_sample(
            model, KIND_CPU, &(sample_key){.stack = 1, .thread = thread}, 1, INT64_MAX / 2);
        assert_true(jfr_vec_push(&series->timed_events,
                                 (profile_timed_event){.time_ns = thread, .sample = index}));
    }
    profile_rewrite(model, KIND_CPU, forget_threads_but_drop_the_third, NULL);
    assert_int_equal(series->samples.count, 1);
    assert_int_equal(series->samples.items[0].count, 3);
    assert_int_equal(series->samples.items[0].total, INT64_MAX);
    assert_int_equal(series->timed_events.count, 3);
    assert_int_equal(series->timed_events.items[2].time_ns, 4);
    assert_int_equal(series->timed_events.items[2].sample, 0);
    profile_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_classes_lose_their_counters_and_others_keep_their_numbers),
        cmocka_unit_test(every_form_of_a_lambda_loses_its_address),
        cmocka_unit_test(classes_and_arrays_take_each_style),
        cmocka_unit_test(paths_come_out_in_order_with_their_shared_prefixes),
        cmocka_unit_test(rewriting_joins_equal_samples_and_their_timed_events_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
