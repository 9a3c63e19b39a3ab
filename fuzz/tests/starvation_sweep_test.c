/* Every job with its Nth allocation failing, and on a disk that fills. It must give the right
 * output or say that it has not. Under AddressSanitizer it must also leak nothing. */
#include "base/buffer.h"
#include "fuzz/jobs.h"
#include "fuzz/tests/seeds.h"
#include "testing/unit.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DISK_SIZES = 20,
    /* A job that makes more than this, as SQLite does, has only some of them fail. */
    MAX_SWEPT_ALLOCATIONS = 2000,
    SAMPLED_ALLOCATIONS = 60,
};

/* The linker sends the allocations of our code, and of what is linked in statically, here. */
static struct {
    size_t made, failing; /* Counted from 1; 0 for none. */
} allocations;

static bool allocation_fails(void)
{
    if (++allocations.made != allocations.failing)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameters cannot stand in parentheses. */
#define WRAP(type, name, parameters, arguments, failure)                                           \
    type __real_##name parameters, __wrap_##name parameters;                                       \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return allocation_fails() ? (failure) : __real_##name arguments;                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
typedef void *memory;
WRAP(memory, malloc, (size_t size), (size), NULL)
WRAP(memory, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(memory, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(memory, strdup, (const char *text), (text), NULL)
WRAP(memory, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size),
     ENOMEM)

static char folder[] = P_tmpdir "/jfrkit-sweep-XXXXXX";
static char output[sizeof folder + sizeof "/output"];

static blob take_output(void)
{
    blob content = blob_of_file(output);
    assert_int_equal(unlink(output), 0);
    return content;
}

static blob right_output(const job *task, blob input)
{
    job_outcome outcome = job_run(task, input.data, input.size, output);
    assert_true(job_seems_whole(&outcome));
    return take_output();
}

static bool output_is(blob right)
{
    blob found = take_output();
    bool same = found.size == right.size && memcmp(found.data, right.data, right.size) == 0;
    free(found.data);
    return same;
}

/* Gives the number of runs whose output was silently wrong. */
static size_t sweep_allocations(const job *task, const char *name)
{
    allocations.made = 0;
    blob input = seed_named(name), right = right_output(task, input);
    size_t step =
        allocations.made > MAX_SWEPT_ALLOCATIONS ? allocations.made / SAMPLED_ALLOCATIONS : 1;
    size_t reported = 0, wrong = 0;
    bool reached = true;
    for (size_t failing = 1; reached; failing += step) {
        allocations.made = 0;
        allocations.failing = failing;
        job_outcome outcome = job_run(task, input.data, input.size, output);
        allocations.failing = 0;
        reached = allocations.made >= failing;
        reported += !job_seems_whole(&outcome);
        if (outcome.status != JFR_OK) {
            assert_int_not_equal(access(output, F_OK), 0);
        } else if (!output_is(right) && !outcome.damaged) {
            print_error("%s, %s: wrong when allocation %zu fails\n", name, task->name, failing);
            wrong++;
        }
    }
    assert_true(reported > 10);
    free(input.data);
    free(right.data);
    return wrong;
}

TEST(a_failed_allocation_is_reported_or_does_not_matter)
{
    size_t wrong = 0;
    for (size_t number = 0; number < job_count(); number++) {
        wrong += sweep_allocations(job_at(number), "reader/every-kind.jfr");
        wrong += sweep_allocations(job_at(number), "reader/async-profiler.jfr");
    }
    assert_int_equal(wrong, 0);
}

TEST(a_failed_allocation_in_a_decompressor_is_reported)
{
    const job *print = job_named("print");
    assert_int_equal(sweep_allocations(print, "containers/two-members.gz"), 0);
    assert_int_equal(sweep_allocations(print, "containers/checksums.lz4"), 0);
    assert_int_equal(sweep_allocations(print, "containers/nested.zst"), 0);
    /* No archive is among them: libarchive does not survive every failed allocation. */
}

/* A limit on the size of files is the one full disk that needs no privilege. */
static job_outcome run_with_room(const job *task, blob input, size_t room)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max}), 0);
    job_outcome outcome = job_run(task, input.data, input.size, output);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return outcome;
}

TEST(a_full_disk_is_reported_and_the_old_file_stays)
{
    blob input = seed_named("reader/every-kind.jfr");
    for (size_t number = 0; number < job_count(); number++) {
        const job *task = job_at(number);
        job_outcome outcome = job_run(task, input.data, input.size, "/dev/full");
        assert_int_equal(outcome.status, JFR_IO);
        assert_int_equal(outcome.err.os_error, ENOSPC);

        assert_int_equal(job_run(task, input.data, input.size, output).status, JFR_OK);
        blob old = blob_of_file(output);
        for (size_t step = 0; step <= DISK_SIZES; step++) {
            outcome = run_with_room(task, input, (old.size - 1) * step / DISK_SIZES);
            assert_int_equal(outcome.status, JFR_IO);
            assert_int_equal(outcome.err.os_error, EFBIG);
        }
        assert_true(output_is(old));
        free(old.data);
    }
    free(input.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_reported_or_does_not_matter),
        cmocka_unit_test(a_failed_allocation_in_a_decompressor_is_reported),
        cmocka_unit_test(a_full_disk_is_reported_and_the_old_file_stays),
    };
    signal(SIGXFSZ, SIG_IGN);
    if (!mkdtemp(folder))
        return 1;
    snprintf(output, sizeof output, "%s/output", folder);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    /* This fails if any job left a file behind. */
    return failures || rmdir(folder) != 0;
}
