/* Rewrites recordings as one small recording with the same events.
 *
 * Most of a chunk's bytes are often constants: stack traces, methods, classes and symbols. A JVM
 * writes many that no event uses, writes equal ones under different ids, repeats them in every
 * chunk, and numbers them with ids of up to nine bytes. Shrinking is deduplication of that graph.
 *
 *     prescan.c      first scan: what must hold for the whole output
 *     reduce.c       on the workers: chunk -> reduced chunk
 *     batch.c        in input order: neighbouring reduced chunks -> batch
 *     numbering.c    the batch's constants get new ids
 *     emit.c         batch -> one chunk, through the writer
 *
 * 1. Reachability. Only events are copied directly. A constant is copied when a copied value first
 *    refers to it, so what nothing reaches is never read.
 *
 * 2. Equality. Ids say nothing about equality, so each constant gets a 128-bit fingerprint of its
 *    type, its bytes without ids, and the fingerprints of what it refers to, from the leaves up:
 *
 *        symbol "run"      a = H(Symbol, "run")
 *        method            b = H(Method, modifiers, class's fingerprint, a, ...)
 *        stack trace       c = H(StackTrace, lines, b, ...)
 *
 *    Equal fingerprints are one constant, within a chunk and across the chunks of a batch. A
 *    constant on a cycle has no such fingerprint, and equals only itself. Threads and the pools
 *    whose ids have meanings of their own also hash their id (see plan.h).
 *
 * 3. Relocation. The new ids are not known until the batch is complete. So values are stored as an
 *    object file stores code: literal bytes, and a relocation wherever an id goes.
 *
 * 4. Numbering. Ids are varints, so the most used constants get the shortest. Then the relocations
 *    are applied as the values are copied into the writer.
 *
 * Readers keep state from chunk to chunk, each in its own way. That limits which chunks may join
 * (batch.c) and which ids may be used again (numbering.h, type_ids.h). */
#ifndef JFRKIT_SHRINK_SHRINK_H
#define JFRKIT_SHRINK_SHRINK_H

#include "base/output.h"
#include "dataset/dataset.h"
#include "shrink/sizes.h"

#include <jfrkit/shrink.h>

/* Reads the inputs twice, and writes to an output of this codec. The caller zeroes the sizes, and
 * frees them also after a failure. If the output fails this stops with JFR_OK, and committing the
 * output tells the cause. */
jfr_status shrink_into(const jfr_dataset_opts *inputs, const jfr_shrink_opts *opts,
                       jfr_output *output, jfr_codec codec, size_report *sizes, jfr_error *err);

#endif
