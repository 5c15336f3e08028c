"""Check that skbcnet installs from wheels where TensorFlow has none."""

import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement

PROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"
WITHOUT_TENSORFLOW = ["x86_64-apple-darwin", "aarch64-pc-windows-msvc"]
WITH_TENSORFLOW = ["linux x86_64", "linux aarch64", "darwin arm64", "win32 AMD64"]

for platform, python in product(WITHOUT_TENSORFLOW, ["3.11.4", "3.13"]):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", PROJECT]
    command += [f"--python-platform={platform}", f"--python-version={python}"]
    command += ["--only-binary=:all:", "--extra=dicom", "--extra=onnx", "--extra=plot"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

needed = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]["dependencies"]
(marker,) = [r.marker for r in map(Requirement, needed) if r.name == "tensorflow"]
for system, machine in map(str.split, WITH_TENSORFLOW):
    if not marker.evaluate({"sys_platform": system, "platform_machine": machine}):
        sys.exit(f"A plain install on {system} {machine} would lack TensorFlow.")
