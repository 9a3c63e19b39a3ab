/* Cut and changed recordings through the reader and every job. A crash, a leak or CTest's time
 * limit fails these as well as their assertions do. */
#include "base/macros.h"
#include "fuzz/digest.h"
#include "fuzz/jobs.h"
#include "fuzz/tests/seeds.h"
#include "testing/unit.h"

enum {
    BYTE_CHANGES = 10000,
    JOBS_PER_CHANGE = 3,
};

static const char *const recordings[] = {"reader/every-kind.jfr", "reader/jdk25.jfr",
                                         "reader/async-profiler.jfr"};

static size_t first_chunk_size(blob recording)
{
    jfr_reader *reader;
    jfr_chunk *chunk;
    assert_int_equal(jfr_reader_open_memory(&reader, recording.data, recording.size, NULL, NULL),
                     JFR_OK);
    assert_int_equal(jfr_reader_next(reader, &chunk, NULL), JFR_OK);
    size_t size = jfr_chunk_get_info(chunk)->size_bytes;
    jfr_chunk_free(chunk);
    jfr_reader_close(reader);
    return size;
}

/* Each cut goes to the reader and to one job, and the next cut to the next job. The cut at
 * whole_at leaves a whole recording, and all from there on keep its events. */
static void sweep_cuts(const char *name, size_t whole_at)
{
    blob recording = seed_named(name);
    size_t saved_events = digest_of_memory(recording.data, whole_at).events;
    for (size_t size = 0; size < recording.size; size++) {
        blob cut = blob_copy(recording.data, size);
        digest found = digest_of_memory(cut.data, cut.size);
        job_outcome outcome = job_run(job_in_turn(size), cut.data, cut.size, "/dev/null");
        free(cut.data);
        bool is_whole = size == whole_at && size > 0;
        if (found.damaged == is_whole || job_seems_whole(&outcome) != is_whole)
            fail_msg("%s cut to %zu bytes: wrong verdict, by the reader or by the job %s", name,
                     size, job_in_turn(size)->name);
        if (size >= whole_at && found.events < saved_events)
            fail_msg("%s cut to %zu bytes: events before the cut are lost", name, size);
    }
    free(recording.data);
}

TEST(every_job_takes_the_whole_recordings)
{
    for (size_t at = 0; at < JFR_COUNT_OF(recordings); at++) {
        blob recording = seed_named(recordings[at]);
        for (size_t number = 0; number < job_count(); number++) {
            job_outcome outcome =
                job_run(job_at(number), recording.data, recording.size, "/dev/null");
            if (!job_seems_whole(&outcome))
                fail_msg("%s, %s: %s", recordings[at], job_at(number)->name, outcome.err.message);
        }
        free(recording.data);
    }
}

TEST(no_cut_inside_a_chunk_passes_as_whole)
{
    blob two_chunks = seed_named("reader/every-kind.jfr");
    size_t boundary = first_chunk_size(two_chunks);
    assert_in_range(boundary, 1, two_chunks.size - 1);
    free(two_chunks.data);
    sweep_cuts("reader/every-kind.jfr", boundary);
    sweep_cuts("reader/jdk25.jfr", 0);
}

TEST(no_cut_inside_a_compressed_stream_passes_as_whole)
{
    sweep_cuts("containers/one-member.gz", 0);
    sweep_cuts("containers/checksums.lz4", 0);
    sweep_cuts("containers/plain.zst", 0);
}

static uint8_t changed_byte(uint8_t old, uint64_t random)
{
    const uint8_t choices[] = {0, 0x7f, 0x80, 0xff, old + 1, old - 1, old ^ 0x80, random >> 8};
    uint8_t chosen = choices[random % JFR_COUNT_OF(choices)];
    return chosen == old ? (uint8_t)~old : chosen;
}

TEST(ten_thousand_changed_bytes_do_no_harm)
{
    blob seeds[JFR_COUNT_OF(recordings)];
    for (size_t at = 0; at < JFR_COUNT_OF(seeds); at++)
        seeds[at] = seed_named(recordings[at]);
    uint64_t random = 9;
    size_t noticed = 0, runs = 0;
    for (size_t round = 0; round < BYTE_CHANGES; round++) {
        blob input = seeds[test_random(&random) % JFR_COUNT_OF(seeds)];
        uint8_t *place = input.data + test_random(&random) % input.size, old = *place;
        *place = changed_byte(old, test_random(&random));
        digest_of_memory(input.data, input.size);
        for (int count = 0; count < JOBS_PER_CHANGE; count++) {
            job_outcome outcome = job_run(job_in_turn(runs++), input.data, input.size, "/dev/null");
            assert_int_not_equal(outcome.status, JFR_NOMEM);
            noticed += !job_seems_whole(&outcome);
        }
        *place = old;
    }
    /* The format has no checksum, so many changes give another valid recording. */
    assert_in_range(noticed, runs / 10, runs - runs / 10);
    for (size_t at = 0; at < JFR_COUNT_OF(seeds); at++)
        free(seeds[at].data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_job_takes_the_whole_recordings),
        cmocka_unit_test(no_cut_inside_a_chunk_passes_as_whole),
        cmocka_unit_test(no_cut_inside_a_compressed_stream_passes_as_whole),
        cmocka_unit_test(ten_thousand_changed_bytes_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
