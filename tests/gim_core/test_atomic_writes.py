import os
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gim_core import GimError
from gim_core.files import reserve_path, stage_output

WRITER = """
import sys
from pathlib import Path
from gim_core.files import reserve_path, stage_output
with reserve_path(Path(sys.argv[1])), stage_output(sys.argv[1]) as temporary:
    temporary.write_text("child")
    print(flush=True)
    sys.stdin.readline()
"""


def write_text(path, text="new"):
    with stage_output(path) as temporary:
        temporary.write_text(text)


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


@pytest.fixture
def writer(tmp_path):
    """A process that is blocked in the middle of writing child.txt."""
    command = [sys.executable, "-c", WRITER, tmp_path / "child.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def test_the_next_write_removes_the_files_of_a_killed_writer(writer, tmp_path):
    writer.kill()
    writer.wait()
    assert list(tmp_path.glob(".partial-*"))
    write_text(tmp_path / "other.txt")
    assert list_names(tmp_path) == ["other.txt"]


def test_the_files_of_a_live_writer_are_not_removed(writer, tmp_path):
    write_text(tmp_path / "other.txt")
    with reserve_path(tmp_path / "child.txt") as is_reserved:
        assert not is_reserved
    writer.communicate(b"\n")
    assert (tmp_path / "child.txt").read_text() == "child"
    assert list_names(tmp_path) == ["child.txt", "other.txt"]


def test_leftovers_of_version_0_1_are_removed_and_similar_names_are_not(tmp_path):
    (tmp_path / ".partial-0123456789ab.glb").touch()
    (tmp_path / ".partial-ba9876543210" / "nested").mkdir(parents=True)
    (tmp_path / ".partial-notes.txt").touch()
    write_text(tmp_path / "a")
    assert list_names(tmp_path) == [".partial-notes.txt", "a"]


def test_concurrent_writers_in_one_directory_all_succeed(tmp_path):
    names = [f"{index:03}.txt" for index in range(200)]
    with ThreadPoolExecutor(8) as executor:
        list(executor.map(write_text, [tmp_path / name for name in names]))
    assert list_names(tmp_path) == names


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_replacement_preserves_the_mode(mode, tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "a").chmod(mode)
    write_text(tmp_path / "a")
    assert (get_mode(tmp_path / "a"), (tmp_path / "a").read_text()) == (mode, "new")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can set a file's user")
def test_replacement_preserves_the_owner(tmp_path):
    (tmp_path / "a").touch()
    os.chown(tmp_path / "a", 1234, 5678)
    write_text(tmp_path / "a")
    assert ((tmp_path / "a").stat().st_uid, (tmp_path / "a").stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize("target_exists", [True, False])
def test_replacement_writes_through_a_symbolic_link(target_exists, tmp_path):
    target = tmp_path / "assets" / "target"
    target.parent.mkdir()
    if target_exists:
        target.touch()
    (tmp_path / "link").symlink_to("assets/target")
    write_text(tmp_path / "link")
    assert (tmp_path / "link").readlink() == Path("assets/target")
    assert target.read_text() == "new"


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "a")
    with pytest.raises(GimError, match="regular file"):
        write_text(tmp_path / "a")
    assert (tmp_path / "a").is_fifo()


def test_a_missing_directory_is_not_created(tmp_path):
    with pytest.raises(GimError, match="cannot be written"):
        write_text(tmp_path / "missing" / "a")
    assert not list_names(tmp_path)


@pytest.mark.parametrize("umask", [0o022, 0o002, 0o077])
def test_new_files_and_directories_follow_the_umask(umask, tmp_path):
    previous = os.umask(umask)
    try:
        with stage_output(tmp_path / "model") as temporary:
            temporary.mkdir(0o700)
            Path(tempfile.mkdtemp(dir=temporary), "weights").touch(0o600)
        with stage_output(tmp_path / "weights") as temporary:
            temporary.touch(0o600)
    finally:
        os.umask(previous)
    modes = [get_mode(path) for path in sorted(tmp_path.rglob("*"))]
    assert modes == [0o777 & ~umask] * 2 + [0o666 & ~umask] * 2
