"""`prepare` against kills, and against meshes that terminate their process."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from unittest.mock import Mock

import psutil
import pytest
import trimesh
from PIL import Image

import shapes
import toy_run
from dataset_files import read_files, read_report
from gim_core import GimError
from gimdiff_train import Dataset, prepare
from gimdiff_train.preparation.output import shards
from gimdiff_train.presets.dataset_config import Layout

LAYOUT = Layout(resolution=32)
LIMITS = {"timeout_seconds": 5, "memory_gigabytes": 0.6}

# No file is known that harms the readers. So in every process that starts with this on its path,
# opening a file of a certain name really does hang, crash or exhaust memory.
FAULT_INJECTION = """
import ctypes, os, re, sys, time

def hook(event, arguments):
    name = os.path.basename(str(arguments[0])) if event == "open" else ""
    here = os.path.dirname(__file__)
    if name.endswith((".glb", ".obj", ".stl")):
        with open(os.path.join(here, "opened.log"), "a") as log:
            print(name, file=log)
    if name == "hang.glb":
        re.match("(a+)+b", "a" * 99)
    if name == "crash.glb":
        ctypes.pythonapi.Py_FatalError(b"crash")
    if name == "memory.glb":
        buffers = [b"x" * 10**7 for _ in range(150)]
        time.sleep(60)
    if name == "wait.glb" and os.path.exists(os.path.join(here, "hold")):
        time.sleep(600)

sys.addaudithook(hook)
"""
PREPARE_SCRIPT = """
import sys
from gimdiff_train import prepare
from gimdiff_train.presets.dataset_config import Layout
prepare(sys.argv[1], sys.argv[2], Layout(resolution=32), workers=1)
"""


@pytest.fixture
def fault_directory(tmp_path, monkeypatch):
    directory = tmp_path / "fault_directory"
    directory.mkdir()
    (directory / "sitecustomize.py").write_text(FAULT_INJECTION)
    (directory / "opened.log").touch()
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    return directory


@pytest.fixture
def ray(monkeypatch):
    """Ray reads these when it is imported. The second keeps it on loopback, on Linux too."""
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    # At Ray's default priority, workers exceed the timeout when other tests share the cores.
    monkeypatch.setenv("RAY_worker_niceness", "0")
    pytest.importorskip("ray")


@pytest.fixture
def cluster(ray, fault_directory, monkeypatch):
    """Two Ray nodes on this machine, on the loopback interface."""
    from ray.cluster_utils import Cluster

    nodes = Cluster()
    # Even with statistics off, that server asks cloud metadata addresses where it is running.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    try:
        for _ in range(2):
            nodes.add_node(
                num_cpus=1,
                node_ip_address="127.0.0.1",
                include_dashboard=False,
                object_store_memory=10**8,
            )
        assert nodes.address.startswith("127.0.0.1:")
        yield nodes.address
    finally:
        nodes.shutdown()


def pop_opened_names(fault_directory):
    """The meshes that were opened since the last call."""
    names = set((fault_directory / "opened.log").read_text().split())
    (fault_directory / "opened.log").write_text("")
    return names


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("backend", ["local", "ray"])
def test_meshes_that_hang_crash_or_exhaust_memory_fail_alone(
    backend, dataset, fault_directory, tmp_path, request
):
    pool = (
        {"ray_address": request.getfixturevalue("cluster")} if backend == "ray" else {"workers": 2}
    )
    directory = toy_run.write_meshes(tmp_path / "meshes")
    reasons = {
        "hang.glb": "more than 5 s",
        "crash.glb": "crashed",
        "memory.glb": "more than 0.6 GB",
    }
    for name in reasons:
        shapes.build_tube().export(directory / name)
    sigterm_handler = signal.getsignal(signal.SIGTERM)
    outcomes = prepare(directory, tmp_path / "data", LAYOUT, **pool, **LIMITS)
    assert signal.getsignal(signal.SIGTERM) == sigterm_handler
    assert outcomes == {"accepted": 3, "failed": 3}
    rows = read_report(tmp_path / "data")
    for name, reason in reasons.items():
        assert reason in rows[name]["reason"]
    assert Dataset(tmp_path / "data").digest == Dataset(dataset).digest


def test_a_cluster_that_does_not_answer_is_rejected(ray, tmp_path):
    directory = toy_run.write_meshes(tmp_path / "meshes")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(GimError, match="no Ray cluster answers"):
            prepare(directory, tmp_path / "data", LAYOUT, ray_address=address)
    assert list(tmp_path.iterdir()) == [directory]


def test_a_killed_run_resumes_and_detects_changed_files(fault_directory, tmp_path):
    directory, output = toy_run.write_meshes(tmp_path / "meshes"), tmp_path / "data"
    shapes.build_square(2).export(directory / "sign.obj")
    shapes.build_square(3).export(directory / "removed.glb")
    shapes.build_tube().export(directory / "wait.glb")
    (fault_directory / "hold").touch()
    with subprocess.Popen([sys.executable, "-c", PREPARE_SCRIPT, directory, output]) as run:
        try:
            wait_until(lambda: "wait.glb" in (fault_directory / "opened.log").read_text())
            wait_until(lambda: len(list(tmp_path.glob("data.unfinished/files/*"))) == 4)
            with pytest.raises(GimError, match="another `prepare`"):
                prepare(directory, output, LAYOUT)
            workers = psutil.Process(run.pid).children(recursive=True)
        finally:
            run.kill()
    wait_until(lambda: all(map(has_exited, workers)))
    assert not output.exists()
    for path in (output, tmp_path / "data.unfinished"):
        with pytest.raises(GimError, match="not finished"):
            Dataset(path)

    (fault_directory / "hold").unlink()
    (directory / "removed.glb").unlink()
    (texture,) = directory.glob("*.png")
    Image.new("RGB", (4, 4), shapes.GREEN).save(texture)
    trimesh.creation.box().export(directory / "added.stl")
    pop_opened_names(fault_directory)
    prepare(directory, output, LAYOUT)
    reopened = pop_opened_names(fault_directory)
    assert {"sign.obj", "added.stl", "wait.glb"} <= reopened
    assert "poster.glb" not in reopened
    assert not (tmp_path / "data.unfinished").exists()
    prepare(directory.copy(tmp_path / "copy"), tmp_path / "whole", LAYOUT, workers=1)
    assert read_files(output) == read_files(tmp_path / "whole")


def test_a_full_disk_loses_no_conversion_and_other_settings_reuse_none(
    fault_directory, tmp_path, monkeypatch
):
    directory, output = toy_run.write_meshes(tmp_path / "meshes"), tmp_path / "data"
    append = shards.append_member
    monkeypatch.setattr(shards, "SHARD_OBJECTS", 2)

    def prepare_until_disk_full(layout):
        remaining_writes = list(range(5))

        def append_until_full(*arguments):
            if not remaining_writes.pop():
                raise OSError("No space left on device")
            return append(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(shards, "append_member", append_until_full)
            with pytest.raises(GimError, match="No space left"):
                prepare(directory, output, layout, workers=1)
        assert not output.exists()
        return pop_opened_names(fault_directory)

    assert len(prepare_until_disk_full(Layout(resolution=40))) == 3
    assert len(prepare_until_disk_full(LAYOUT)) == 3
    # The very last step fails too.
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.rename", Mock(side_effect=PermissionError("in use")))
        with pytest.raises(GimError, match="in use"):
            prepare(directory, output, LAYOUT, workers=1)
    prepare(directory, output, LAYOUT, workers=1)
    assert not pop_opened_names(fault_directory)
    assert [image.mask.shape for image in Dataset(output)] == [(32, 32)] * 3
    assert Dataset(output)[2].report.charts == 6
