#include "profile/time_cells.h"

#include "base/idmap.h"

enum {
    MAX_CELLS = 250,
    MIN_CELLS = 10,
    /* A page takes about 6 bytes for each. */
    SPARE_SAMPLES = 30000,
    SPARE_SNAPSHOT_SAMPLES = 10000,
};

static int64_t next_width(int64_t width_ns)
{
    static const int32_t widths_ms[] = {10,     50,      250,     500,     1000,
                                        2000,   10000,   20000,   60000,   120000,
                                        600000, 1200000, 3600000, 7200000, 21600000};
    for (size_t at = 0; at < JFR_COUNT_OF(widths_ms); at++) {
        int64_t next_ns = widths_ms[at] * INT64_C(1000000);
        if (next_ns > width_ns)
            return next_ns;
    }
    return multiply_clamped(width_ns, 2);
}

int64_t cell_width_for(int64_t duration_ns)
{
    int64_t width_ns = FINEST_CELL_NS;
    while (duration_ns / width_ns >= MAX_CELLS)
        width_ns = next_width(width_ns);
    return width_ns;
}

time_span selected_span(const profile *model)
{
    time_span cut = {JFR_MAX(model->start_ns, model->from_ns),
                     JFR_MIN(model->end_ns, model->to_ns)};
    bool is_cut = cut.start_ns > 0 && cut.start_ns <= cut.end_ns;
    return is_cut ? cut : (time_span){model->start_ns, model->end_ns};
}

int64_t cell_of(const profile *model, int64_t time_ns)
{
    time_span span = selected_span(model);
    if (span.start_ns < span.end_ns)
        time_ns = JFR_MIN(JFR_MAX(time_ns, span.start_ns), span.end_ns - 1);
    return time_ns - time_ns % model->bucket_ns;
}

/* Of the first snapshot that does not come before this one. */
static size_t snapshot_position(const profile_series *series, profile_snapshot wanted)
{
    size_t low = 0;
    for (size_t high = series->snapshots.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const profile_snapshot *found = &series->snapshots.items[middle];
        if (found->process != wanted.process ? found->process < wanted.process
                                             : found->time_ns < wanted.time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t snapshot_number(const profile_series *series, const sample_key *key)
{
    size_t at = snapshot_position(series, (profile_snapshot){key->time_ns, key->process});
    const profile_snapshot *found =
        at < series->snapshots.count ? &series->snapshots.items[at] : NULL;
    return found && found->time_ns == key->time_ns && found->process == key->process ? at + 1 : 0;
}

void profile_add_snapshot(profile *model, profile_kind kind, profile_snapshot snapshot)
{
    profile_series *series = &model->series[kind];
    if (snapshot_number(series,
                        &(sample_key){.process = snapshot.process, .time_ns = snapshot.time_ns}))
        return;
    size_t at = snapshot_position(series, snapshot);
    if (!jfr_vec_push(&series->snapshots, snapshot)) {
        model->failed = true;
        return;
    }
    profile_snapshot *list = series->snapshots.items;
    memmove(list + at + 1, list + at, (series->snapshots.count - 1 - at) * sizeof *list);
    list[at] = snapshot;
}

static bool is_in_listed_snapshot(void *series, profile_sample *sample)
{
    return snapshot_number(series, &sample->key) != 0;
}

/* Keeps each process's latest, and evenly spaced ones before it. */
static void thin_snapshots(profile *model, profile_kind kind)
{
    profile_series *series = &model->series[kind];
    size_t stride = series->samples.count / SPARE_SNAPSHOT_SAMPLES + 1;
    size_t count = series->snapshots.count, first_kept = count;
    if (stride == 1 || count == 0)
        return;
    profile_snapshot *list = series->snapshots.items;
    uint32_t process = list[count - 1].process;
    for (size_t at = count, later = 0; at-- > 0; later++) {
        if (list[at].process != process)
            later = 0;
        process = list[at].process;
        if (later % stride == 0)
            list[--first_kept] = list[at];
    }
    series->snapshots.count = count - first_kept;
    memmove(list, list + first_kept, series->snapshots.count * sizeof *list);
    profile_rewrite(model, kind, is_in_listed_snapshot, series);
}

static bool move_to_cell(void *model, profile_sample *sample)
{
    if (sample->key.time_ns != 0)
        sample->key.time_ns = cell_of(model, sample->key.time_ns);
    return true;
}

/* Returns how many samples there are in cells. */
static size_t align_times(profile *model)
{
    size_t count = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        const profile_series *series = &model->series[kind];
        if (series->snapshots.count > 0)
            continue;
        JFR_VEC_FOR_EACH (sample, &series->samples) {
            if (sample->key.time_ns != 0 &&
                sample->key.time_ns != cell_of(model, sample->key.time_ns)) {
                profile_rewrite(model, kind, move_to_cell, model);
                break;
            }
        }
        count += series->samples.count;
    }
    return count;
}

/* How many samples there would be with no times, or `enough` if there would be as many. */
static size_t count_without_times(profile *model, size_t enough)
{
    jfr_idmap seen = {0};
    size_t count = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        const profile_series *series = &model->series[kind];
        for (size_t at = 0; at < series->samples.count && count < enough; at++) {
            sample_key key = series->samples.items[at].key;
            key.time_ns = kind;
            uint64_t hash = jfr_hash_bytes(&key, sizeof key, 0);
            if (jfr_idmap_get(&seen, hash) != JFR_ABSENT)
                continue;
            model->failed |= !jfr_idmap_put(&seen, hash, 0);
            count++;
        }
    }
    jfr_idmap_free(&seen);
    return count;
}

void coarsen_times(profile *model)
{
    if (model->bucket_ns == 0)
        return;
    time_span span = selected_span(model);
    int64_t duration_ns = subtract_clamped(span.end_ns, span.start_ns);
    /* Pages that were read together may span more time than each did. */
    int64_t width_ns = cell_width_for(duration_ns);
    while (width_ns < model->bucket_ns)
        width_ns = next_width(width_ns);
    model->bucket_ns = width_ns;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        thin_snapshots(model, kind);
    size_t count = align_times(model);
    /* A stack takes several times the room of a sample. */
    size_t allowed = SPARE_SAMPLES + 2 * (size_t)profile_stack_count(model);
    if (count > allowed)
        allowed += count_without_times(model, count - allowed) * 5 / 4;
    while (count > allowed && duration_ns / next_width(model->bucket_ns) >= MIN_CELLS) {
        model->bucket_ns = next_width(model->bucket_ns);
        count = align_times(model);
    }
}
