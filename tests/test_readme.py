import re
from pathlib import Path


def test_the_readmes_code_runs(capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    exec(code, {})
    assert "sensitivity" in capsys.readouterr().out
