"""JDK Flight Recorder files as Arrow tables, profiles and findings.

import jfrkit, polars
reads = polars.DataFrame(jfrkit.open("recordings/").events("jdk.FileRead"))
"""

import builtins
import ctypes
import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any, Literal

from . import _library as c

__all__ = ["DamageError", "DamageWarning", "Error", "Events", "Note", "Recordings", "open"]
__version__: str = c.library.jfr_version().decode()

Source = str | os.PathLike[str] | bytes
Time = str | datetime | timedelta
Option = bool | int | float | str | Iterable[str]
_RAISES = 1  # As a listener's context.


class Error(Exception):
    """The input is no recording, or is past a limit."""


class DamageError(Error):
    """Part of the input is lost, and the recordings were opened with damage="raise"."""


class DamageWarning(UserWarning):
    """Part of the input is lost. The result has the rest."""


class Note(UserWarning):
    """Nothing is lost, but something affects how to read the result."""


def _warning_of(diagnostic: c.Diagnostic) -> Warning:
    category = DamageWarning if diagnostic.severity == c.SEVERITY_DAMAGE else Note
    return category(diagnostic.text.decode(errors="replace"))


def _goes_on(context: int | None, diagnostic: Any) -> bool:
    """An exception cannot cross the consumer, so a warning that raises fails the stream."""
    warning = _warning_of(diagnostic.contents)
    if context == _RAISES and isinstance(warning, DamageWarning):
        return False
    try:
        warnings.warn(warning, stacklevel=1)
    except Warning:
        return False
    return True


_GOES_ON = c.GoesOn(_goes_on)


def _check(status: int, error: c.Error) -> None:
    text = error.message.decode(errors="replace")
    if status == c.IO:
        raise OSError(error.os_error, text)
    if status != c.OK:
        raise {c.NOMEM: MemoryError, c.INVALID: ValueError}.get(status, Error)(text)


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL")
    return os.fsencode(text)


def _time(time: Time | None) -> bytes | None:
    if isinstance(time, datetime):
        time = time.astimezone().isoformat()
    elif isinstance(time, timedelta):
        time = f"{time // timedelta(microseconds=1)}us"
    return None if time is None else _encode(time)


def _input(source: Source) -> c.Input:
    if isinstance(source, bytes):
        return c.Input(b"<bytes>", source, len(source))
    return c.Input(_encode(os.fspath(source)))


def _convert_opts(options: dict[str, Option]) -> c.ConvertOpts:
    opts = c.ConvertOpts(ctypes.sizeof(c.ConvertOpts))
    types = {field[0]: field[1] for field in c.ConvertOpts._fields_}
    for name, value in options.items():
        if name in c.CONVERT_FLAGS:
            opts.flags |= c.CONVERT_FLAGS[name] if value else 0
        elif types.get(name) is c.TextList and isinstance(value, Iterable):
            texts = [_encode(text) for text in ([value] if isinstance(value, str) else value)]
            setattr(opts, name, c.TextList((ctypes.c_char_p * len(texts))(*texts), len(texts)))
        elif name in types and name not in ("struct_size", "flags", "tail", "latency_ns"):
            setattr(opts, name, _encode(value) if isinstance(value, str) else value)
        else:
            raise TypeError(f"{name}={value!r} is no option of a conversion")
    return opts


class Recordings:
    """A set of recordings, as open() gives it. Each method reads them again."""

    def __init__(self, sources: list[Source], opts: c.DatasetOpts, raises: bool) -> None:
        self._inputs = (c.Input * len(sources))(*map(_input, sources))
        self._opts, self._raises = opts, raises

    def _opts_for(self, listener: c.Listener) -> c.DatasetOpts:
        opts = c.DatasetOpts.from_buffer_copy(self._opts)
        opts.inputs, opts.input_count = self._inputs, len(self._inputs)
        opts.listener = ctypes.pointer(listener)
        return opts

    def _run(self, function: Callable[..., int], option: object, output: str) -> None:
        found: list[Warning] = []
        listener = c.Listener(c.OnDiagnostic(lambda _, it: found.append(_warning_of(it.contents))))
        error = c.Error()
        opts = self._opts_for(listener)
        _check(function(ctypes.byref(opts), option, _encode(output), ctypes.byref(error)), error)
        for warning in found:
            if self._raises and isinstance(warning, DamageWarning):
                raise DamageError(*warning.args)
            warnings.warn(warning, stacklevel=3)

    def _text_of(self, function: Callable[..., int], option: object) -> str:
        with tempfile.TemporaryDirectory(prefix="jfrkit-") as folder:
            self._run(function, option, f"{folder}/output")
            with builtins.open(f"{folder}/output", encoding="utf-8", newline="") as file:
                return file.read()

    def _report(self, name: bytes) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self._text_of(c.library.jfr_report, name))
        return report

    def _stream(self, opts: c.ArrowOpts) -> c.ArrowStream:
        stream, error = c.ArrowStream(), c.Error()
        inputs = self._opts_for(c.Listener(context=_RAISES if self._raises else None))
        arguments = map(ctypes.byref, (stream, inputs, opts, error))
        _check(c.library.jfr_arrow_events(*arguments), error)
        return stream

    def events(self, event: str, fields: Iterable[str] | None = None) -> "Events":
        """The events of one type, for pyarrow, pandas, Polars or DuckDB.

        The columns are those of `jfrkit table` and stackTrace, or the fields that are named.
        """
        names = fields if fields is None or isinstance(fields, str) else ",".join(fields)
        opts = c.ArrowOpts(ctypes.sizeof(c.ArrowOpts), _encode(event))
        opts.fields = None if names is None else _encode(names)
        c.release(self._stream(opts))  # A wrong name fails here, and not inside the consumer.
        opts.goes_on = _GOES_ON
        return Events(lambda: self._stream(opts))

    def profile(self, kind: str | None = None, **options: Option) -> dict[str, int]:
        """Collapsed stacks, root first, with their samples or, with total=True, time or bytes.

        kind is "cpu", "alloc", "wait" and so on. The options are those of convert().
        """
        opts = _convert_opts(
            {**options, "format": "collapsed", **({"kinds": kind} if kind else {})}
        )
        lines = self._text_of(c.library.jfr_convert, ctypes.byref(opts)).split("\n")[:-1]
        return {stack: int(value) for stack, _, value in (line.rpartition(" ") for line in lines)}

    def convert(self, output: str | os.PathLike[str], **options: Option) -> None:
        """Writes what jfr2flame would, in the format that the output's name says.

        The options are the fields and flags of jfr_convert_opts, such as kinds="alloc",
        total=True, include=[".*Cache.*"] and title="Monday".
        """
        self._run(c.library.jfr_convert, ctypes.byref(_convert_opts(options)), os.fspath(output))

    def findings(self) -> list[dict[str, Any]]:
        """What is wrong, worst first. analysis() also says which rules lacked data."""
        findings: list[dict[str, Any]] = self.analysis()["findings"]
        return findings

    def analysis(self) -> dict[str, Any]:
        """As `jfrkit analyze --json`."""
        return self._report(b"analyze")

    def leaks(self) -> dict[str, Any]:
        """As `jfrkit leaks --json`, with all groups and frames."""
        return self._report(b"leaks")

    def summary(self) -> dict[str, Any]:
        """As `jfrkit summary --json`: the JVMs, the time, and the event types with their counts."""
        return self._report(b"summary")


class Events:
    """A table with Arrow's C stream interface. It can be read any number of times."""

    def __init__(self, open_stream: Callable[[], c.ArrowStream]) -> None:
        self._open_stream = open_stream

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return c.capsule_of(self._open_stream())


def open(
    sources: Source | Iterable[Source],
    *,
    start: Time | None = None,
    end: Time | None = None,
    jobs: int = 0,
    keep_duplicates: bool = False,
    damage: Literal["warn", "raise"] = "warn",
) -> Recordings:
    """Files, directories, archives, or the bytes of a file, as one whole.

    start and end are as --from and --to: "30s", "-2m", a datetime, or a timedelta from the start
    or, if negative, from the end.
    """
    listed = [sources] if isinstance(sources, str | bytes | os.PathLike) else list(sources)
    if damage not in ("warn", "raise") or jobs < 0 or not listed:
        raise ValueError('expected some input, damage="warn" or "raise", and jobs of 0 or more')
    for source in listed:
        if not isinstance(source, bytes):
            os.stat(source)
    opts = c.DatasetOpts(
        ctypes.sizeof(c.DatasetOpts), start=_time(start), end=_time(end), jobs=jobs
    )
    opts.flags = c.KEEP_DUPLICATES if keep_duplicates else 0
    return Recordings(listed, opts, damage == "raise")
