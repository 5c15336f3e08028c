"""Install skbcnet as users do, outside the checkout, and run the main job there."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
TYPED = (
    "from importlib.resources import files; (files('skbcnet') / 'py.typed').read_text()"
)

with TemporaryDirectory() as folder:
    run = partial(subprocess.run, cwd=folder, check=True)
    run([*UV, "build", "--out-dir", folder, ROOT])
    job = shutil.copy(ROOT / "examples" / "plot_quick_start.py", folder)
    python = Path(
        folder, "env", "Scripts" if sys.platform == "win32" else "bin", "python"
    )
    for source in (next(Path(folder).glob("*.whl")), f"git+{ROOT.as_uri()}"):
        print(f"From {source}", flush=True)
        run([*UV, "venv", "--clear", "--python", sys.executable, "env"])
        run([*UV, "pip", "install", "--python", "env", source])
        run([python, "-c", TYPED])
        run([python, job])
