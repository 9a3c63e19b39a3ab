"""libjfrkit through ctypes. The structures mirror its public headers."""

import ctypes
import os
import sys
import threading
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

OK, NOMEM, IO, INVALID = 0, 7, 8, 9
SEVERITY_DAMAGE = 1
KEEP_DUPLICATES = 1
CONVERT_FLAGS = {
    "total": 1 << 0,
    "diff": 1 << 1,
    "leak": 1 << 3,
    "threads": 1 << 6,
    "mark_truncated": 1 << 8,
    "bci": 1 << 10,
    "classify": 1 << 7,
    "lines": 1 << 9,
    "simple": 1 << 11,
    "dot": 1 << 12,
    "norm": 1 << 13,
    "no_suffix": 1 << 14,
    "reverse": 1 << 15,
    "timestamps": 1 << 17,
    "rejoin": 1 << 24,
}


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("os_error", c_int), ("message", ctypes.c_char * 1016))


class Diagnostic(ctypes.Structure):
    _fields_ = (("severity", c_int), ("code", c_char_p), ("text", c_char_p))


OnDiagnostic = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Diagnostic))
GoesOn = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(Diagnostic))


class Listener(ctypes.Structure):
    _fields_ = (
        ("diagnostic", OnDiagnostic),
        ("advise", c_void_p),
        ("progress", c_void_p),
        ("context", c_void_p),
    )


class Input(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("data", c_char_p), ("size", c_size_t))


class DatasetOpts(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("inputs", POINTER(Input)),
        ("input_count", c_size_t),
        ("start", c_char_p),
        ("end", c_char_p),
        ("jobs", c_size_t),
        ("flags", c_uint64),
        ("listener", POINTER(Listener)),
    )


class TextList(ctypes.Structure):
    _fields_ = (("items", POINTER(c_char_p)), ("count", c_size_t))


class ConvertOpts(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("format", c_char_p),
        ("flags", c_uint64),
        ("kinds", c_char_p),
        ("event", c_char_p),
        ("weight", c_char_p),
        ("source", c_char_p),
        ("tail", c_double),
        ("include", TextList),
        ("exclude", TextList),
        ("states", c_char_p),
        ("latency_ns", c_int64),
        ("tag", c_char_p),
        ("skip", c_int64),
        ("grain", c_double),
        ("min_width_percent", c_double),
        ("title", c_char_p),
        ("highlight", c_char_p),
        ("service_name", c_char_p),
        ("resources", TextList),
        ("body_limit_bytes", c_int64),
        ("spans", TextList),
        ("labels", TextList),
        ("by_labels", TextList),
        ("otlp_server", c_char_p),
        ("limit", c_int64),
    )


class ArrowOpts(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("event", c_char_p),
        ("fields", c_char_p),
        ("goes_on", GoesOn),
    )


class ArrowStream(ctypes.Structure):
    _fields_ = (
        ("get_schema", c_void_p),
        ("get_next", c_void_p),
        ("get_last_error", c_void_p),
        ("release", ctypes.CFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    )


library = ctypes.CDLL(
    os.environ.get("JFRKIT_LIBRARY") or str(Path(__file__).with_name("libjfrkit.so"))
)
library.jfr_version.restype = c_char_p

_CAPSULE_NAME = b"arrow_array_stream"
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
# A destructor written in Python would run while a consumer's exception is under way, and lose it.
# So capsules have none, and each new one clears away those that only this list still refers to.
_capsules: list[tuple[object, ArrowStream]] = []
_capsules_lock = threading.Lock()


def release(stream: ArrowStream) -> None:
    """A consumer that took the stream has left it with no release function."""
    if stream.release:
        stream.release(ctypes.addressof(stream))


def capsule_of(stream: ArrowStream) -> object:
    """As Arrow's PyCapsule interface asks."""
    capsule = _new_capsule(ctypes.addressof(stream), _CAPSULE_NAME, None)
    unreferenced = (object(),)
    with _capsules_lock:
        for entry in list(_capsules):
            if sys.getrefcount(entry[0]) == sys.getrefcount(unreferenced[0]):
                release(entry[1])
                _capsules.remove(entry)
        _capsules.append((capsule, stream))
    return capsule
