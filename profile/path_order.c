/* A merge sort that remembers common prefixes (Ng and Kakehi, 2008). Stacks share long ones, and
 * this way no frame of a prefix is compared twice: most comparisons never touch the frames. */
#include "profile/path_order.h"

#include "base/arena.h"
#include "base/macros.h"
#include "base/workers.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_PATHS_PER_WORKER = 2048
};

typedef struct {
    sorted_path *from, *to;
    size_t count, run_length;
} sort_round;

/* The first position from `at` on where the paths differ, or one of them ends. */
static uint32_t first_difference(const sorted_path *a, const sorted_path *b, uint32_t at)
{
    uint32_t end = JFR_MIN(a->length, b->length);
    for (; at + 4 <= end; at += 4) {
        uint64_t x[2], y[2];
        memcpy(x, a->steps + at, sizeof x);
        memcpy(y, b->steps + at, sizeof y);
        if ((x[0] ^ y[0]) | (x[1] ^ y[1]))
            break;
    }
    while (at < end && a->steps[at] == b->steps[at])
        at++;
    return at;
}

static void set_shared(sorted_path *path, uint32_t shared)
{
    path->shared = shared;
    path->next_step = shared < path->length ? path->steps[shared] : 0;
}

/* Both heads' `shared` counts against the path that was put out last, and stays so. */
static bool left_goes_first(sorted_path *left, sorted_path *right)
{
    if (left->shared != right->shared)
        return left->shared > right->shared;
    if (left->next_step != right->next_step)
        return left->next_step < right->next_step;
    uint32_t at = first_difference(left, right, left->shared);
    bool first = at == left->length || (at < right->length && left->steps[at] < right->steps[at]);
    set_shared(first ? right : left, at);
    return first;
}

static void merge(sorted_path *from, size_t middle, size_t count, sorted_path *to)
{
    sorted_path *left = from, *right = from + middle;
    while (left < from + middle && right < from + count)
        *to++ = left_goes_first(left, right) ? *left++ : *right++;
    size_t left_over = (size_t)(from + middle - left);
    memcpy(to, left, left_over * sizeof *to);
    memcpy(to + left_over, right, (size_t)(from + count - right) * sizeof *to);
}

/* Sorts into `to`; both arrays begin with the same content. */
static void sort_run(sorted_path *from, sorted_path *to, size_t count)
{
    if (count < 2)
        return;
    size_t middle = count / 2;
    sort_run(to, from, middle);
    sort_run(to + middle, from + middle, count - middle);
    merge(from, middle, count, to);
}

static void sort_one_run(void *context, size_t run, unsigned worker)
{
    (void)worker;
    const sort_round *round = context;
    size_t start = run * round->run_length,
           count = JFR_MIN(round->run_length, round->count - start);
    for (size_t at = start; at < start + count; at++) {
        set_shared(&round->from[at], 0);
        round->to[at] = round->from[at];
    }
    sort_run(round->to + start, round->from + start, count);
}

static void merge_two_runs(void *context, size_t pair, unsigned worker)
{
    (void)worker;
    const sort_round *round = context;
    size_t start = pair * 2 * round->run_length;
    size_t count = JFR_MIN(2 * round->run_length, round->count - start);
    merge(round->from + start, JFR_MIN(round->run_length, count), count, round->to + start);
}

bool sort_paths(sorted_path *paths, size_t count, unsigned jobs)
{
    if (count == 0)
        return true;
    sorted_path *scratch = jfr_alloc_large(count * sizeof *scratch);
    if (!scratch)
        return false;
    size_t run_length = JFR_MAX((count + jobs - 1) / jobs, MIN_PATHS_PER_WORKER);
    sort_round round = {paths, scratch, count, run_length};
    size_t runs = (count + run_length - 1) / run_length;
    jfr_parallel_for(jobs, runs, sort_one_run, &round);
    while (runs > 1) {
        runs = (runs + 1) / 2;
        jfr_parallel_for(jobs, runs, merge_two_runs, &round);
        round = (sort_round){round.to, round.from, count, 2 * round.run_length};
    }
    if (round.from != paths)
        memcpy(paths, round.from, count * sizeof *paths);
    free(scratch);
    return true;
}
