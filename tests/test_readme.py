import re
from pathlib import Path


def test_the_readmes_code_runs(capsys, tmp_path, monkeypatch):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert "sensitivity" in capsys.readouterr().out
    assert "<output" in (tmp_path / "risk.html").read_text(encoding="utf-8")
