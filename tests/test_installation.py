"""run.sh and the wheel."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from helpers import ROOT

# Stands in for Python: it builds a "venv" of copies of itself, logs installs, and hands the rest to the real one.
PYTHON = f"""#!/bin/bash
case "$2" in
    venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
    pip) [[ $3 != install ]] || echo "${{@: -1}}" >>"$INSTALLS" ;;
    *) exec "{sys.executable}" "$@" ;;
esac
"""


@pytest.mark.parametrize("has_driver", [False, True])
def test_run_sh_installs_once_and_keeps_the_callers_folder(tmp_path, has_driver):
    checkout, caller, tools = (tmp_path / name for name in ("a checkout", "my folder", "tools"))
    shutil.copytree(ROOT / "GA3C_A4C", checkout / "GA3C_A4C")
    for name in ("run.sh", "requirements.txt"):
        shutil.copy(ROOT / name, checkout)
    caller.mkdir()
    shutil.copy(ROOT / "tests/toys.py", caller / "mine.py")
    tools.mkdir()
    for name, script in {"python3": PYTHON, "nvidia-smi": f"#!/bin/sh\nexit {int(not has_driver)}"}.items():
        (tools / name).write_text(script)
        (tools / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "INSTALLS": str(tmp_path / "installs")}
    environment.pop("PYTHON", None)

    for words in (["--version"], ["GAME=mine:Toy-v0", "STEPS=100", "RUN_DIR=$my run"]):
        subprocess.run(["../a checkout/run.sh", *words], cwd=caller, env=environment, check=True)
    assert (caller / "$my run/summary.json").exists()
    installs = (tmp_path / "installs").read_text().splitlines()
    assert installs == [str(checkout / "requirements.txt")] + ["tensorflow[and-cuda]"] * has_driver


def test_the_wheel_holds_the_settings_themselves(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wheel.read("GA3C_A4C/Config.py") == (ROOT / "Config.py").read_bytes()
        assert {str(path.relative_to(ROOT)) for path in ROOT.glob("GA3C_A4C/**/*.py")} <= set(wheel.namelist())
