#include "analysis/summary/summary.h"
#include "base/json.h"
#include "base/quantities.h"
#include "base/units.h"
#include "base/visible.h"
#include "profile/names.h"

#include <inttypes.h>

enum {
    PROCESSES_LISTED = 10,
    NAME_COLUMN_WIDTH = 48,
};

static void put_process_text(jfr_buffer *out, const process_info *process)
{
    size_t start = out->size;
    const jvm_identity *jvm = &process->jvm;
    jfr_buffer_printf(out, "JVM:       %s",
                      jvm->version[0] ? jvm->version
                      : jvm->name[0]  ? jvm->name
                                      : "not recorded");
    if (jvm->pid)
        jfr_buffer_printf(out, "; pid %" PRId64, jvm->pid);
    const char *lead = "; written by ";
    for (producer_kind producer = 0; producer < PRODUCER_COUNT; producer++)
        if (process->producers >> producer & 1) {
            jfr_buffer_printf(out, "%s%s", lead, producer_name(producer));
            lead = " and ";
        }
    jfr_buffer_make_visible(out, start);
    jfr_buffer_put_u8(out, '\n');
}

static void put_note_text(void *out, const jfr_diagnostic *note)
{
    jfr_buffer_printf(out, "Note:      %s\n", note->text);
}

static void put_heading_text(jfr_buffer *out, const summary *found)
{
    for (size_t at = 0; at < JFR_MIN(found->dataset->streams.processes.count, PROCESSES_LISTED);
         at++)
        put_process_text(out, &found->dataset->streams.processes.items[at]);
    if (found->dataset->streams.processes.count > PROCESSES_LISTED)
        jfr_buffer_printf(out, "           and %zu more\n",
                          found->dataset->streams.processes.count - PROCESSES_LISTED);
    jfr_buffer_put_text(out, "Start:     ");
    put_java_time(out, &(calendar){0},
                  found->dataset->span.start_ns - found->dataset->span.start_ns % 1000000);
    jfr_buffer_put_text(out, "\nDuration:  ");
    put_rounded_duration(out,
                         (wide_int)found->dataset->span.end_ns - found->dataset->span.start_ns);
    jfr_buffer_put_text(out, "\nSize:      ");
    jfr_put_size(out, (double)found->bytes);
    if (found->files > 1)
        jfr_buffer_printf(out, " in %" PRIu64 " files", found->files);
    jfr_buffer_printf(out, "\nChunks:    %" PRIu64, found->chunks);
    if (found->unfinished_chunks)
        jfr_buffer_printf(out, " (%" PRIu64 " unfinished)", found->unfinished_chunks);
    jfr_buffer_put_text(out, "\nFormat:   ");
    for (size_t at = 0; at < MAX_FORMAT_VERSIONS && found->versions[at][0]; at++)
        jfr_buffer_printf(out, "%s %s", at ? "," : "", found->versions[at]);
    jfr_buffer_put_text(out, found->kinds ? "\nProfiles: " : "\nProfiles:  none");
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        if (found->kinds & KIND_BIT(kind))
            jfr_buffer_printf(out, " --%s", kind_name(kind));
    jfr_buffer_put_u8(out, '\n');
}

static void put_titles(jfr_buffer *out, const char *name, const char *count)
{
    jfr_buffer_printf(out, "\n%-*s %12s %14s %7s\n", NAME_COLUMN_WIDTH, name, count, "Bytes",
                      "Share");
}

static void put_line(jfr_buffer *out, const summary *found, const char *name,
                     const type_count *entry)
{
    size_t width = jfr_buffer_put_visible(out, jfr_string_of(name));
    jfr_buffer_printf(out, "%*s %12" PRIu64 " %14" PRIu64 " %6.1f%%\n",
                      width < NAME_COLUMN_WIDTH ? (int)(NAME_COLUMN_WIDTH - width) : 0, "",
                      entry->count, entry->bytes,
                      100.0 * (double)entry->bytes / (double)found->bytes);
}

void put_summary_text(jfr_buffer *out, const summary *found)
{
    put_heading_text(out, found);
    self_check_report(&found->dataset->check, true,
                      &(jfr_listener){.diagnostic = put_note_text, .context = out});
    put_titles(out, "Records", "Count");
    put_line(out, found, "Events", &found->all_events);
    put_line(out, found, "Checkpoints (constant pools)", &found->checkpoints);
    put_line(out, found, "Metadata", &found->metadata);
    if (found->undeclared.count > 0)
        put_line(out, found, "Of undeclared types", &found->undeclared);
    put_titles(out, "Event type", "Count");
    JFR_VEC_FOR_EACH (entry, &found->events.entries)
        put_line(out, found, entry->name, entry);
    if (found->with_pools)
        put_titles(out, "Constant pool", "Entries");
    JFR_VEC_FOR_EACH (entry, &found->pools.entries)
        put_line(out, found, entry->name, entry);
}

static void put_time_json(jfr_json *json, const char *key, wide_int time)
{
    jfr_json_key(json, key);
    jfr_buffer_put_u8(json->out, '"');
    put_iso_time(json->out, &(calendar){0}, time);
    jfr_buffer_put_u8(json->out, '"');
}

static void put_process_json(jfr_json *json, const process_info *process)
{
    const jvm_identity *jvm = &process->jvm;
    jfr_json_begin_object(json, NULL);
    jfr_json_text(json, "name", jvm->name[0] ? jvm->name : NULL);
    jfr_json_text(json, "version", jvm->version[0] ? jvm->version : NULL);
    if (jvm->pid)
        jfr_json_signed(json, "pid", jvm->pid);
    else
        jfr_json_null(json, "pid");
    put_time_json(json, "start", process->start_ns);
    put_time_json(json, "end", process->end_ns);
    jfr_json_begin_array(json, "producers");
    for (producer_kind producer = 0; producer < PRODUCER_COUNT; producer++)
        if (process->producers >> producer & 1)
            jfr_json_text(json, NULL, producer_name(producer));
    jfr_json_end_array(json);
    jfr_json_end_object(json);
}

static void put_entry_json(jfr_json *json, const char *key, const type_count *entry)
{
    jfr_json_begin_object(json, key);
    if (entry->name)
        jfr_json_text(json, "name", entry->name);
    jfr_json_unsigned(json, "count", entry->count);
    jfr_json_unsigned(json, "bytes", entry->bytes);
    jfr_json_end_object(json);
}

static void put_counts_json(jfr_json *json, const char *key, const type_counts *table)
{
    jfr_json_begin_array(json, key);
    JFR_VEC_FOR_EACH (entry, &table->entries)
        put_entry_json(json, NULL, entry);
    jfr_json_end_array(json);
}

static void put_note_json(void *json, const jfr_diagnostic *note)
{
    jfr_json_text(json, NULL, note->text);
}

static void put_self_check_json(jfr_json *json, const self_check *check)
{
    if (check->longest_interval_ns > 0) {
        jfr_json_signed(json, "cpuUsedNs", check->used_ns);
        jfr_json_signed(json, "cpuSampledNs", check->sampled_ns);
    }
    jfr_json_begin_array(json, "notes");
    self_check_report(check, true, &(jfr_listener){.diagnostic = put_note_json, .context = json});
    jfr_json_end_array(json);
}

void put_summary_json(jfr_buffer *out, const summary *found)
{
    jfr_json *json = &(jfr_json){.out = out, .indented = true};
    jfr_json_begin_object(json, NULL);
    jfr_json_begin_array(json, "jvms");
    JFR_VEC_FOR_EACH (process, &found->dataset->streams.processes)
        put_process_json(json, process);
    jfr_json_end_array(json);
    put_time_json(json, "start", found->dataset->span.start_ns);
    put_time_json(json, "end", found->dataset->span.end_ns);
    jfr_json_key(json, "durationNs");
    put_wide(out, (wide_int)found->dataset->span.end_ns - found->dataset->span.start_ns);
    jfr_json_unsigned(json, "files", found->files);
    jfr_json_unsigned(json, "chunks", found->chunks);
    jfr_json_unsigned(json, "unfinishedChunks", found->unfinished_chunks);
    jfr_json_unsigned(json, "bytes", found->bytes);
    jfr_json_begin_array(json, "formats");
    for (size_t at = 0; at < MAX_FORMAT_VERSIONS && found->versions[at][0]; at++)
        jfr_json_text(json, NULL, found->versions[at]);
    jfr_json_end_array(json);
    jfr_json_begin_array(json, "profiles");
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        if (found->kinds & KIND_BIT(kind))
            jfr_json_text(json, NULL, kind_name(kind));
    jfr_json_end_array(json);
    put_self_check_json(json, &found->dataset->check);
    jfr_json_unsigned(json, "eventCount", found->all_events.count);
    put_entry_json(json, "checkpoints", &found->checkpoints);
    put_entry_json(json, "metadata", &found->metadata);
    put_entry_json(json, "undeclared", &found->undeclared);
    put_counts_json(json, "events", &found->events);
    if (found->with_pools)
        put_counts_json(json, "pools", &found->pools);
    jfr_json_end_object(json);
    jfr_buffer_put_u8(out, '\n');
}
