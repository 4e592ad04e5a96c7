"""Memory limits and read-only file systems."""

import subprocess
import sys

import numba
import pytest

import gim_core
import shapes
from gim_core import memory
from gim_core.arrays import jit


@pytest.mark.parametrize("options", [{"resolution": 8192}, {"albedo_resolution": 7680}])
def test_encode_rejects_a_resolution_that_cannot_fit_before_reading(monkeypatch, options):
    monkeypatch.setattr(memory, "get_available_memory", lambda: 10**9)
    with pytest.raises(gim_core.GimError, match=r"needs about \d\.\d GB .* 1\.0 GB is available"):
        gim_core.encode("absent.obj", **options)
    assert gim_core.encode(shapes.build_square(), 64).mask.any()


@pytest.mark.skipif(sys.platform != "linux", reason="cgroups are Linux's")
@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/memory.max": 900, "a/memory.current": 500, "a/b/memory.max": "max"}),
        ("4:memory:/a", {"memory/memory.limit_in_bytes": 900, "memory/memory.usage_in_bytes": 500}),
    ],
)
def test_a_container_limit_counts_and_its_page_cache_does_not(
    tmp_path, monkeypatch, membership, files
):
    for name, value in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
        statistics = "anon 400\ninactive_file 100\ntotal_inactive_file 100\n"
        (tmp_path / name).with_name("memory.stat").write_text(statistics)
    (tmp_path / "cgroup").write_text(f"1:cpu:/\n{membership}\n")
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "CGROUP_MEMBERSHIP", tmp_path / "cgroup")
    assert memory.get_available_memory() == 500


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_an_address_space_limit_counts():
    code = (
        "import psutil, resource; from gim_core.memory import get_available_memory; "
        "limit = psutil.Process().memory_info().vms + 10**8; "
        "resource.setrlimit(resource.RLIMIT_AS, (limit, limit)); print(get_available_memory())"
    )
    assert 0 < int(subprocess.check_output([sys.executable, "-c", code])) <= 10**8


@pytest.mark.parametrize("decorator", [jit.compile_kernel, jit.compile_lean_kernel])
def test_a_kernel_runs_when_no_cache_directory_is_writable(monkeypatch, decorator):
    def deny_access(*arguments, **keywords):
        raise PermissionError("read-only file system")

    def add_one(value):
        return value + 1

    # Permissions do not bind root, so numba's test for a writable directory is made to fail.
    monkeypatch.setattr("tempfile.TemporaryFile", deny_access)
    with pytest.raises(RuntimeError, match="no locator available"):
        numba.njit(cache=True)(add_one)
    assert decorator(add_one)(1) == 2


def test_decode_rejects_an_image_that_exceeds_the_memory(monkeypatch):
    image = gim_core.encode(shapes.build_square(), 768)
    monkeypatch.setattr(memory, "get_available_memory", lambda: 10**8)
    with pytest.raises(gim_core.GimError, match="decoding at resolution 768 needs about"):
        gim_core.decode(image, faces=500)
    assert len(gim_core.decode(image).faces)
