#include "agent/heap/pressure.h"
#include "agent/os/clock.h"
#include "agent/os/container.h"
#include "testing/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

TEST(an_alarm_goes_off_a_few_times_and_then_rests)
{
    heap_alarm alarm = heap_alarm_at(0.8);
    int fired = 0;
    for (int percent = 0; percent <= 100; percent++)
        fired += heap_alarm_fires(&alarm, percent / 100.0, AGENT_SECOND);
    assert_in_range(fired, 3, 4);
    assert_false(heap_alarm_fires(&alarm, 0.1, 500 * AGENT_SECOND));
    assert_false(heap_alarm_fires(&alarm, 0.99, 500 * AGENT_SECOND));
    assert_false(heap_alarm_fires(&alarm, 0.99, 700 * AGENT_SECOND));
    assert_false(heap_alarm_fires(&alarm, 0.1, 700 * AGENT_SECOND));
    assert_true(heap_alarm_fires(&alarm, 0.8, 700 * AGENT_SECOND));
}

TEST(a_pause_that_frees_nothing_is_no_rise)
{
    static const int64_t after_pause[] = {30, 30, 30, 30, 85, 90, 30, 88};
    heap_trend trend = {.pauses_per_cycle = 3};
    for (uint64_t pauses = 0; pauses < 8; pauses++) {
        heap_trend_note(&trend, pauses, after_pause[pauses]);
        assert_int_equal(heap_trend_after_next_collection(&trend), pauses ? 30 : 0);
    }
}

TEST(a_fast_leak_is_seen_a_collection_ahead)
{
    heap_trend trend = {.pauses_per_cycle = 1};
    for (uint64_t pauses = 0; pauses < 3; pauses++)
        heap_trend_note(&trend, pauses, 30 * (int64_t)pauses);
    heap_trend_note(&trend, 2, 85);
    assert_int_equal(heap_trend_after_collection(&trend), 60);
    assert_int_equal(heap_trend_after_next_collection(&trend), 90);
}

static char root[64];

static void put_file(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static container_memory measure(void)
{
    container group;
    container_find(&group, root);
    return container_memory_now(&group);
}

TEST(a_containers_limit_is_the_lowest_above_it_and_its_page_cache_does_not_count)
{
    strcpy(root, "/tmp/jfrkit-cgroups-XXXXXX");
    assert_non_null(mkdtemp(root));
    put_file("proc/self/cgroup", "0::/pod/app\n");
    put_file("sys/fs/cgroup/pod/app/memory.max", "max\n");
    assert_int_equal(measure().limit, 0);
    put_file("sys/fs/cgroup/pod/memory.max", "1000\n");
    put_file("sys/fs/cgroup/pod/memory.current", "990\n");
    put_file("sys/fs/cgroup/pod/memory.stat", "anon 600\ninactive_file 300\nactive_file 50\n");
    assert_int_equal(measure().limit, 1000);
    assert_int_equal(measure().used, 640);

    put_file("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/abc\n0::/\n");
    put_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(measure().limit, 0);
    put_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n");
    put_file("sys/fs/cgroup/memory/memory.usage_in_bytes", "1500\n");
    put_file("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200\n");
    assert_int_equal(measure().limit, 2000);
    assert_int_equal(measure().used, 1300);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_alarm_goes_off_a_few_times_and_then_rests),
        cmocka_unit_test(a_pause_that_frees_nothing_is_no_rise),
        cmocka_unit_test(a_fast_leak_is_seen_a_collection_ahead),
        cmocka_unit_test(
            a_containers_limit_is_the_lowest_above_it_and_its_page_cache_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
