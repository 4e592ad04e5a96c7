import shutil

import numba

from gim_core.arrays import compile_kernel, kernel_cache


def add_one(value):
    return value + 1


def test_a_precompiled_kernel_is_loaded_when_the_writable_cache_is_empty(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "build"))
    monkeypatch.setattr(kernel_cache, "PRECOMPILED_DIRECTORY", tmp_path / "precompiled")
    for expected_hit_count in (0, 1):
        kernel = compile_kernel(add_one)
        assert kernel(1) == 2
        assert kernel.stats.cache_hits.total() == expected_hit_count

    shutil.move(next((tmp_path / "build").iterdir()), tmp_path / "precompiled")
    kernel = compile_kernel(add_one)
    assert (kernel(1), kernel(1.5)) == (2, 2.5)
    assert (kernel.stats.cache_hits.total(), kernel.stats.cache_misses.total()) == (1, 1)
