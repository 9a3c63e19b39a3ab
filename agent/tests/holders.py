"""Reads the paths of old objects."""

from collections import Counter

STATIC = 8


def path_of(sample):
    """From the sample up: "Holder.field", "Holder::static", "[index/size]" or a number left out."""
    steps, link = [], sample.object.referrer
    while link:
        holder = link.object
        if link.skip:
            steps.append(link.skip)
        elif link.array:
            steps.append(f"[{link.array.index}/{link.array.size}]")
        elif link.field.modifiers & STATIC:
            steps.append(f"{holder.description.removeprefix('Class Name: ')}::{link.field.name}")
        else:
            steps.append(f"{holder.type.name}.{link.field.name}")
        link = holder.referrer
    return steps


def bytes_by_step(samples):
    """The weight of the samples below each field, and under None that of those with no root."""
    totals = Counter()
    for sample in samples:
        for step in set(path_of(sample)) if sample.root else [None]:
            totals[step] += sample.weight
    return totals
