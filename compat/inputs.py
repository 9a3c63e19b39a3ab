"""The inputs of the comparisons, by the names that commands.txt and intended.ini use."""

import gzip
import hashlib
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from builds import RELEASE, ROOT, released

CORPUS = Path(os.environ.get("JFRKIT_CORPUS", ROOT.parent / "shared/recordings"))
CORPUS_FOLDERS = (CORPUS / "made", CORPUS / "public", CORPUS.parent / "cases/files")
TESTDATA = RELEASE / "source/testdata"

# What users have kept from the release: recordings, pages, text and programs.
MAKE_WITH_RELEASE = r"""
set -e
data=$OLD/source/testdata
mkdir agent shrunk page text program packed
javac -d classes "$data/programs/Sampler.java"
record() {
    java -Xmx128m -cp classes "-agentpath:$LIB/libjfrkit-agent.so=start,$1" Sampler 1.5
}
record event=cpu,wall,lock=0,nativemem=64k,chunktime=1s,file=agent/cpu.jfr
record alloc=256k,live,roots,snapshot=500ms,file=agent/heap.jfr.gz
rm -r classes

jfrkit shrink "$data/jdk25.jfr.gz" shrunk/jdk25.jfr.lz4
jfrkit shrink --redact "$data/thread-pool.jfr.gz" "$data/jdk11.jfr.gz" shrunk/two.jfr

jfr2flame "$data/jdk25.jfr.gz" page/jdk25.html
jfr2flame --lines "$data/async-profiler.jfr.gz" page/async-profiler.html.gz
jfr2flame agent/heap.jfr.gz page/agent.html
jfr2flame -o heatmap "$data/jdk17.jfr.gz" page/heatmap.html
jfr2flame --cpu --diff "$data/jdk11.jfr.gz" "$data/jdk17.jfr.gz" page/diff.html
jfr2flame --alloc --total -t "$data/thread-pool.jfr.gz" text/alloc.collapsed
jfr2flame --cpu "$data/async-profiler.jfr.gz" text/cpu.collapsed.gz

for name in read_events write_events; do
    cc $INCLUDES "$OLD/source/examples/$name.c" -L"$LIB" -ljfrkit -Wl,-z,now -o "program/$name"
done

gzip -dc "$data/jdk17.jfr.gz" >packed/plain.jfr
lz4 -q packed/plain.jfr packed/lz4.jfr.lz4
zstd -q packed/plain.jfr -o packed/zstd.jfr.zst

# No recording in testdata has spans or method traces.
mkdir synthetic
PYTHONPATH=$OLD/source/testing python3 -B - >synthetic/spans.jfr <<'END'
import sys
from profiles import ProfilerChunk

chunk = ProfilerChunk()
for ms, length_ms, tag in ((100, 50, "checkout"), (300, 5, "checkout"), (500, 80, "search")):
    chunk.event("profiler.Span", chunk.at(ms), length_ms * 10**6, chunk.thread("main", 421), tag)
    chunk.sample(f"{tag}{length_ms}", ms=ms + 1)
chunk.sample("outside", ms=700)
chunk.add("jdk.MethodTrace", "traced", 0, ms=800, duration=30 * 10**6).sample("inTrace", ms=810)
sys.stdout.buffer.write(bytes(chunk))
END
"""


def make_damaged(folder: Path) -> None:
    packed = (TESTDATA / "jdk17.jfr.gz").read_bytes()
    whole = gzip.decompress(packed)
    second = int.from_bytes(whole[8:16], "big")
    files = {
        "empty.jfr": b"",
        "not-a-recording.jfr": bytes(range(256)) * 4,
        "cut-in-header.jfr": whole[:40],
        "cut-in-first-chunk.jfr": whole[: second // 2],
        "cut-in-last-chunk.jfr": whole[:-1000],
        "cut.jfr.gz": packed[: len(packed) * 3 // 4],
        "bad-magic.jfr": whole[:second] + b"XXXX" + whole[second + 4 :],
        "future-version.jfr": whole[:4] + b"\x00\x09" + whole[6:second],
        "trailing-bytes.jfr": whole + b"trailing bytes" * 10,
    }
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)


def made_by_release() -> Path:
    """Makes them once. The folder appears whole, so several runs can share the cache."""
    version = hashlib.sha1(Path(__file__).read_bytes()).hexdigest()[:12]
    folder = RELEASE / f"inputs-{version}"
    if not folder.is_dir():
        draft = Path(tempfile.mkdtemp(dir=RELEASE))
        try:
            result = released().run(MAKE_WITH_RELEASE, draft)
            if result.returncode != 0:
                sys.exit(f"could not make inputs with the release:\n{result.stderr.decode()}")
            make_damaged(draft / "damaged")
            with zipfile.ZipFile(draft / "packed/two.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(draft / "packed/plain.jfr", "a.jfr")
                archive.write(draft / "shrunk/two.jfr", "b/b.jfr")
            if not folder.is_dir():
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def has_corpus() -> bool:
    return all(folder.is_dir() for folder in CORPUS_FOLDERS)


def find_inputs() -> dict[str, Path]:
    inputs = {f"testdata/{path.name}": path for path in sorted(TESTDATA.glob("*.jfr*"))}
    for path in sorted(made_by_release().glob("*/*")):
        inputs[f"{path.parent.name}/{path.name}"] = path
    for folder in CORPUS_FOLDERS:
        for path in sorted(folder.glob("*.jfr*")):
            size = "large" if path.stat().st_size > 100_000 else "small"
            inputs[f"corpus/{size}/{path.name}"] = path.resolve()
    return inputs
