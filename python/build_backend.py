"""Builds the wheel: this package, and libjfrkit.so from the checkout around it.

$JFRKIT_LIBRARY names a libjfrkit.so that is built already. The library needs only glibc and is
called through ctypes, so one wheel serves every Python from 3.10 on.
"""

import base64
import hashlib
import os
import platform
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


class UnsupportedOperation(Exception):
    """The name that PEP 517 gives it."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the source is the whole repository: install from its git URL")


def library() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        built = os.environ.get("JFRKIT_LIBRARY")
        if not built:
            build = ROOT / "build/wheel"
            settings = ["-DJFRKIT_PROGRAMS=OFF", "-DJFRKIT_CONVERT=ON"]
            subprocess.run(["cmake", "-S", ROOT, "-B", build, *settings], check=True)
            target = ["--target", "jfrkit_shared", "--parallel", str(os.cpu_count() or 1)]
            subprocess.run(["cmake", "--build", build, *target], check=True)
            built = f"{build}/lib/libjfrkit.so"
        subprocess.run(["strip", "-o", f"{folder}/stripped.so", built], check=True)
        return Path(folder, "stripped.so").read_bytes()


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    (version,) = re.findall(r"project\(jfrkit VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    tag, info = f"py3-none-linux_{platform.machine()}", f"jfrkit-{version}.dist-info"
    sources = [*sorted(HERE.glob("jfrkit/*.py")), HERE / "jfrkit/py.typed"]
    files = {f"jfrkit/{path.name}": path.read_bytes() for path in sources}
    files["jfrkit/libjfrkit.so"] = library()
    for notice in (ROOT / "LICENSE", ROOT / "packaging/THIRD-PARTY.md"):
        files[f"{info}/{notice.name}"] = notice.read_bytes()
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: jfrkit\nVersion: {version}\nLicense: Apache-2.0\n"
        "Summary: JDK Flight Recorder files as Arrow tables, profiles and findings\n"
        "Requires-Python: >=3.10\n"
    ).encode()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: jfrkit\nRoot-Is-Purelib: false\nTag: {tag}\n"
    ).encode()
    record = "".join(record_line(*entry) for entry in files.items()) + f"{info}/RECORD,,\n"
    name = f"jfrkit-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, data in {**files, f"{info}/RECORD": record.encode()}.items():
            wheel.writestr(path, data)
    return name
