#include "agent/native/libraries.h"
#include "agent/native/symbols.h"
#include "agent/sampling/ring.h"
#include "agent/unwind/walk.h"
#include "testing/unit.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WRITERS = 3,
    RECORDS = 5000,
    MAX_FRAMES = 64,
};

typedef struct {
    uint32_t writer, number;
    uint8_t filling[];
} numbered;

static _Alignas(8) uint8_t ring_memory[4096];
static record_ring ring = {.data = ring_memory, .size = sizeof ring_memory};

static void *write_records(void *writer)
{
    for (uint32_t number = 0; number < RECORDS; number++) {
        numbered *record;
        while (!(record = ring_reserve(&ring, sizeof *record + number % 100, 0)))
            sched_yield();
        record->writer = (uint32_t)(uintptr_t)writer;
        record->number = number;
        memset(record->filling, 0xff, number % 100);
        ring_commit(record);
    }
    return NULL;
}

static void expect_next(void *next_numbers, const void *bytes)
{
    const numbered *record = bytes;
    assert_int_equal(record->number, ((uint32_t *)next_numbers)[record->writer]++);
    for (uint32_t at = 0; at < record->number % 100; at++)
        assert_int_equal(record->filling[at], 0xff);
}

TEST(records_of_many_writers_come_whole_and_in_order)
{
    pthread_t writers[WRITERS];
    uint32_t next[WRITERS] = {0};
    for (uintptr_t at = 0; at < WRITERS; at++)
        assert_int_equal(pthread_create(&writers[at], NULL, write_records, (void *)at), 0);
    for (size_t at = 0; at < WRITERS; at++) {
        while (next[at] < RECORDS) {
            ring_read(&ring, expect_next, next);
            sched_yield();
        }
        pthread_join(writers[at], NULL);
    }
    assert_int_equal(ring_used(&ring), 0);
    assert_null(ring_reserve(&ring, 8, sizeof ring_memory - 8));
}

static void read_null(void *unused)
{
    peek((uintptr_t)unused);
}

static void fault_twice(void *inner_result)
{
    *(bool *)inner_result = guard_run(read_null, NULL);
    read_null(NULL);
}

static void never_called(int number)
{
    (void)number;
    abort();
}

TEST(the_guard_nests_and_goes_back_on_top)
{
    guard_install();
    bool inner = true;
    assert_false(guard_run(fault_twice, &inner));
    assert_false(inner);
    assert_true(guard_run(read_null, &inner));

    const int faults[] = {SIGSEGV, SIGBUS};
    for (size_t at = 0; at < 2; at++) {
        signal(faults[at], never_called);
        assert_false(guard_is_installed());
        assert_true(guard_install());
        assert_true(guard_is_installed());
        assert_false(guard_run(read_null, NULL));
    }
}

/* The number of different handlers that the guard gets on top of. None of them can be read. */
static int count_recoveries(void)
{
    uint8_t *unloaded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int count = 0; count < 100; count++) {
        struct sigaction action = {.sa_flags = SA_SIGINFO};
        action.sa_handler = (void (*)(int))(uintptr_t)(unloaded + HANDLER_TAG_BYTES * count);
        sigaction(SIGSEGV, &action, NULL);
        if (guard_is_installed())
            return 0;
        if (!guard_install())
            return guard_is_installed() ? 0 : count;
    }
    return 0;
}

TEST(the_guard_says_when_it_can_no_longer_get_on_top)
{
    pid_t child = fork();
    if (child == 0)
        _exit(count_recoveries());
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_in_range(WEXITSTATUS(status), 4, 8); /* Other tests have used some layers. */
}

static walk_frame frames[MAX_FRAMES + 1];
static walk_result stack = {.frames = frames, .capacity = MAX_FRAMES};

static __attribute__((noinline)) void walk_from_caller(void)
{
    walk_stack(NULL, AGENT_CSTACK_VM, &(walk_start){.at = CALLER_FRAME()}, &stack);
    __asm__ volatile("");
}

static int compare_and_walk(const void *left, const void *right)
{
    walk_from_caller();
    return left != right;
}

static bool has_frame(const char *name)
{
    jfr_buffer text = {0};
    bool found = false;
    for (uint32_t at = 0; at < stack.count; at++) {
        native_name there = native_name_of((uint32_t)frames[at].detail, frames[at].subject, &text);
        found |= strcmp(there.symbol, name) == 0;
    }
    jfr_buffer_free(&text);
    return found;
}

TEST(a_walk_goes_through_the_c_library_to_the_start)
{
    guard_install();
    native_libraries_refresh();
    qsort((int[]){1, 2}, 2, sizeof(int), compare_and_walk);
    assert_int_equal(stack.error, NOTE_NONE);
    assert_false(stack.is_truncated);
    assert_true(has_frame("compare_and_walk") && has_frame(__func__) && has_frame("_start"));
}

TEST(a_walk_from_wild_registers_ends_in_an_error)
{
    guard_install();
    native_libraries_refresh();
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        frame_registers at = {(uintptr_t)walk_stack + test_random(&seed) % 256,
                              test_random(&seed) % 4096 * WORD, test_random(&seed) % 32768};
        walk_stack(NULL, round % 2 ? AGENT_CSTACK_FP : AGENT_CSTACK_VM, &(walk_start){.at = at},
                   &stack);
        assert_true(stack.error >= NOTE_FIRST_ERROR);
        assert_int_equal(frames[stack.count - 1].detail, stack.error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_many_writers_come_whole_and_in_order),
        cmocka_unit_test(the_guard_nests_and_goes_back_on_top),
        cmocka_unit_test(the_guard_says_when_it_can_no_longer_get_on_top),
        cmocka_unit_test(a_walk_goes_through_the_c_library_to_the_start),
        cmocka_unit_test(a_walk_from_wild_registers_ends_in_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
