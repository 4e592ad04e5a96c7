import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import trimesh

import gim_core
from gim_core.diagnostics import emit_warning, record_warnings
from gim_core.read import ColourWarning, read_surface


def test_each_thread_collects_only_its_own_warnings():
    barrier, filters = Barrier(2, timeout=30), list(warnings.filters)

    def collect_one(message):
        with record_warnings(Warning) as recorded:
            barrier.wait()
            emit_warning(message, UserWarning)
            barrier.wait()
        return list(map(str, recorded))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(collect_one, "ab")) == [["a"], ["b"]]
    assert warnings.filters == filters
    with pytest.warns(UserWarning, match="uncollected"):
        emit_warning("uncollected", UserWarning)


def test_reading_encoding_and_decimating_report_to_the_collector(tmp_path):
    balls = [trimesh.creation.icosphere(1).apply_translation((3 * x, 0, 0)) for x in range(3)]
    path = tmp_path / "balls.obj"
    path.write_text(
        "mtllib absent.mtl\nusemtl wood\n" + trimesh.util.concatenate(balls).export(file_type="obj")
    )
    with record_warnings(Warning) as recorded:
        gim_core.decode(gim_core.encode(path, 24), faces=4)
    for expected in ("absent.mtl", "too coarse", "faces=4 cannot hold"):
        assert expected in "\n".join(map(str, recorded))


def test_a_colour_warning_has_a_source_and_a_reason(tmp_path):
    path = tmp_path / "mesh.obj"
    path.write_text("mtllib absent.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with record_warnings(ColourWarning) as recorded:
        read_surface(path)
    (warning,) = recorded
    assert (warning.source, str(warning)) == (str(path), f"{path}: {warning.reason}")


def test_an_error_has_a_source_and_a_reason(tmp_path):
    with pytest.raises(gim_core.GimError) as caught:
        read_surface(path := tmp_path / "absent.obj")
    assert (caught.value.source, caught.value.reason) == (str(path), "no such file")
    assert str(caught.value) == f"{path}: no such file"


def test_other_categories_reach_the_enclosing_recorder():
    with record_warnings(Warning) as others, record_warnings(ColourWarning) as recorded:
        emit_warning("coarse", gim_core.ResolutionWarning)
        emit_warning("missing", ColourWarning)
    assert ([str(each) for each in others], [each.reason for each in recorded]) == (
        ["coarse"],
        ["missing"],
    )
