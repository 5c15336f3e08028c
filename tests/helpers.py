import subprocess
import sys
from textwrap import dedent

# Training with nothing added, as in Keras's own `fit`.
PLAIN = {
    "alpha": 0.0,
    "learning_rate_schedule": "constant",
    "n_estimators": 1,
    "standardize": False,
}


def run_script(folder, code, env=None):
    """Run code as a script's `__main__` in a fresh process."""
    (folder / "script.py").write_text(dedent(code))
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=folder,
        env=env,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done
