"""Builds the package for pip (PEP 517). setuptools would have to be downloaded, and the one that
comes with Apple's Python is too old for pyproject.toml."""

from __future__ import annotations

import base64
import hashlib
import io
import re
import tarfile
import zipfile
from pathlib import Path

_PACKAGE = ["gpuproc/__init__.py", "gpuproc/py.typed"]
# Python 3.9 has no TOML parser, and these are all plain strings.
_PROJECT = dict(
    re.findall(r'^([\w-]+) = "(.*)"', Path("pyproject.toml").read_text("utf-8"), re.MULTILINE)
)
_RELEASE = f"{_PROJECT['name']}-{_PROJECT['version']}"
_METADATA = f"""\
Metadata-Version: 2.4
Name: {_PROJECT["name"]}
Version: {_PROJECT["version"]}
Summary: {_PROJECT["description"]}
Requires-Python: {_PROJECT["requires-python"]}
License-Expression: {_PROJECT["license"]}
""".encode()
_WHEEL = b"Wheel-Version: 1.0\nGenerator: gpuproc\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _record_line(path: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{path},sha256={digest.decode()},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    info = f"{_RELEASE}.dist-info"
    files = {path: Path(path).read_bytes() for path in _PACKAGE}
    files |= {f"{info}/METADATA": _METADATA, f"{info}/WHEEL": _WHEEL}
    record = "".join(_record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    name = f"{_RELEASE}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{_RELEASE}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path in [*_PACKAGE, "packager.py", "pyproject.toml"]:
            archive.add(path, f"{_RELEASE}/{path}")
        entry = tarfile.TarInfo(f"{_RELEASE}/PKG-INFO")
        entry.size = len(_METADATA)
        archive.addfile(entry, io.BytesIO(_METADATA))
    return name
