#include "agent/sampling/location_store.h"
#include "agent/sampling/locations.h"
#include "testing/unit.h"

enum {
    LOCATIONS_PER_CHUNK = 5000
};

static uint64_t key_of(uint32_t number, uint32_t generation)
{
    return (uint64_t)generation << 33 | (uint64_t)number << 1 | (generation & 1);
}

/* As a chunk whose samples have these locations. */
static void record_chunk(uint32_t first)
{
    for (uint32_t number = first; number < first + LOCATIONS_PER_CHUNK; number++) {
        struct {
            location_record record;
            location_frame frame;
        } location = {{RECORD_LOCATION, 1, key_of(number, locations_generation())},
                      {.line = (int32_t)number}};
        location_store_add(&location.record);
        assert_int_equal(location_store_find(location.record.key)->line, number);
    }
    location_store_trim();
}

static void locations_that_stay_in_use_are_learnt_once(void **state)
{
    (void)state;
    uint32_t generation = locations_generation();
    for (int chunk = 0; chunk < 10; chunk++)
        record_chunk(0);
    assert_int_equal(locations_generation(), generation);
    location_store_free();
}

static void locations_of_dead_code_go_after_one_more_generation(void **state)
{
    (void)state;
    uint32_t generation = locations_generation(), chunk = 0;
    while (chunk < 4)
        record_chunk(chunk++ * LOCATIONS_PER_CHUNK);
    assert_int_equal(locations_generation(), generation + 1);
    assert_non_null(location_store_find(key_of(0, generation)));
    while (chunk < 8)
        record_chunk(chunk++ * LOCATIONS_PER_CHUNK);
    assert_null(location_store_find(key_of(0, generation)));
    location_store_free();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locations_that_stay_in_use_are_learnt_once),
        cmocka_unit_test(locations_of_dead_code_go_after_one_more_generation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
