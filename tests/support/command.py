"""Run the `run_gimdiff` command as a user does."""

import os
import subprocess
import sys


def run_gimdiff(*arguments, cwd=None, **environment):
    return subprocess.run(
        [sys.executable, "-m", "gimdiff", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
    )


def assert_success(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def assert_rejected(result, reason):
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    assert reason in line
