#include "agent/heap/candidates.h"
#include "agent/heap/weights.h"
#include "base/macros.h"
#include "testing/unit.h"

enum {
    SITES = 7,
    COUNT = 200,
    WANTED = 25,
};

static agent_trace *traces[SITES];

static int make_traces(void **state)
{
    (void)state;
    for (int site = 0; site < SITES; site++) {
        traces[site] = calloc(1, sizeof(agent_trace) + sizeof(agent_trace_frame));
        if (!traces[site])
            return -1;
        traces[site]->count = 1;
        traces[site]->frames[0].bci = site;
    }
    return 0;
}

static double first_weight(uint64_t id)
{
    return id % 50 == 0 ? 1e6 : 100 + (double)(id * 37 % 900);
}

static void fill(heap_candidate *candidates)
{
    for (uint64_t id = 0; id < COUNT; id++)
        candidates[id] = (heap_candidate){
            .id = id, .weight = first_weight(id), .site.trace = traces[id * id % SITES]};
}

static void assert_near(double value, double expected, double margin)
{
    if (fabs(value - expected) > margin)
        fail_msg("%f is not within %f of %f", value, margin, expected);
}

TEST(thinning_keeps_each_expected_weight)
{
    enum {
        DRAWS = 2000
    };
    double sums[COUNT] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        heap_candidate candidates[COUNT];
        size_t kept;
        fill(candidates);
        heap_thin(candidates, COUNT, WANTED, (draw + 0.5) / DRAWS, &kept);
        assert_int_equal(kept, WANTED);
        for (size_t at = 0; at < kept; at++)
            sums[candidates[at].id] += candidates[at].weight;
    }
    for (uint64_t id = 0; id < COUNT; id++)
        assert_near(sums[id] / DRAWS, first_weight(id), 4);
}

TEST(thinning_keeps_the_total_and_nearly_that_of_each_site)
{
    heap_candidate candidates[COUNT];
    double change[SITES] = {0}, total_change = 0;
    bool seen[COUNT] = {false};
    size_t kept;
    fill(candidates);
    double threshold = heap_thin(candidates, COUNT, WANTED, 0.3, &kept);
    for (size_t at = 0; at < COUNT; at++) {
        const heap_candidate *candidate = &candidates[at];
        double gain = (at < kept ? candidate->weight : 0) - first_weight(candidate->id);
        change[candidate->site.trace->frames[0].bci] += gain;
        total_change += gain;
        assert_false(seen[candidate->id]);
        seen[candidate->id] = true;
    }
    assert_near(total_change, 0, 1e-3);
    for (int site = 0; site < SITES; site++)
        assert_near(change[site], 0, threshold);
}

TEST(thinning_can_leave_a_single_candidate)
{
    heap_candidate candidates[2] = {{.weight = 1, .site.trace = traces[0]},
                                    {.weight = 1e9, .site.trace = traces[0], .id = 1}};
    size_t kept;
    heap_thin(candidates, 2, 1, 0.5, &kept);
    assert_int_equal(kept, 1);
    assert_near(candidates[0].weight, 1e9 + 1, 1e-3);
}

/* The sampler is played here, so that no JVM's own bias comes into it. */
TEST(weights_are_unbiased_at_any_size_and_pair_of_intervals)
{
    enum {
        OBJECTS = 400000
    };
    static const int64_t sizes[] = {256, 4096, 100000};
    static const int64_t intervals[][2] = {{0, 0}, {0, 4096}, {4096, 4096}, {1024, 4096}};
    uint64_t random = 1;
    for (size_t pair = 0; pair < JFR_COUNT_OF(intervals); pair++) {
        for (size_t at = 0; at < JFR_COUNT_OF(sizes); at++) {
            int64_t size = sizes[at], sampler = intervals[pair][0];
            double bytes = 0, countdown = 0;
            for (int object = 0; object < OBJECTS; object++) {
                if ((countdown -= (double)size) > 0)
                    continue;
                countdown = -log(1 - agent_random(&random)) * (double)sampler;
                bytes +=
                    heap_sample_weight(size, sampler, intervals[pair][1], agent_random(&random));
            }
            assert_near(bytes / OBJECTS / (double)size, 1, 0.02);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thinning_keeps_each_expected_weight),
        cmocka_unit_test(thinning_keeps_the_total_and_nearly_that_of_each_site),
        cmocka_unit_test(thinning_can_leave_a_single_candidate),
        cmocka_unit_test(weights_are_unbiased_at_any_size_and_pair_of_intervals),
    };
    return cmocka_run_group_tests(tests, make_traces, NULL);
}
