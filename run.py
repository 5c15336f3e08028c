"""Set up a virtual environment, then run the demonstration or the tests.

python run.py demo    train and score both networks; leave a page that predicts
python run.py test    every check; further arguments go to tox, such as `-e py312`
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOX_ARGUMENTS = {"demo": ["-q", "-e", "demo"], "test": []}

if len(sys.argv) < 2 or sys.argv[1] not in TOX_ARGUMENTS:
    sys.exit(__doc__)

home = ROOT / ".tox" / "launcher"
python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
print("Setting up. The first run downloads TensorFlow, about 600 MB.", flush=True)
if not python.with_stem("pip").exists():  # which comes last, so a failed start mends
    venv.create(home, with_pip=True)
subprocess.run([python, "-m", "pip", "install", "-q", "tox-uv>=1.25"], check=True)
command = [python, "-m", "tox", "run", *TOX_ARGUMENTS[sys.argv[1]], *sys.argv[2:]]
sys.exit(subprocess.run(command, cwd=ROOT).returncode)
