import os

import pytest
import trimesh

from gim_core.read import compute_file_signature
from gimdiff_train.preparation.conversion import Conversion, convert_mesh
from gimdiff_train.preparation.journal import Journal
from gimdiff_train.presets.dataset_config import Layout

LAYOUT = Layout(resolution=32)


@pytest.mark.parametrize(
    ("changes", "is_reused"),
    [({}, True), ({"validation_share": 0.4}, True), ({"resolution": 64}, False)],
)
def test_only_settings_that_affect_a_conversion_invalidate_it(changes, is_reused, tmp_path):
    mesh = tmp_path / "box.glb"
    mesh.touch()
    signatures = {str(mesh): compute_file_signature(mesh)}
    journal = Journal(tmp_path / "journal", tmp_path, LAYOUT)
    journal.add_conversion("box.glb", Conversion("accepted", "", 12, signatures, packed=b"data"))
    journal.close()
    journal = Journal(tmp_path / "journal", tmp_path, LAYOUT.model_copy(update=changes))
    assert journal.is_current("box.glb") == is_reused
    os.utime(mesh, (0, 0))
    assert not journal.is_current("box.glb")
    journal.close()


def test_a_conversion_records_its_input_files_and_reasons_have_no_path(tmp_path):
    path = tmp_path / "box.stl"
    trimesh.creation.box().export(path)
    skipped = convert_mesh(path, Layout(resolution=32, min_triangles=13))
    assert skipped.file_signatures == {str(path): compute_file_signature(path)}
    path.write_bytes(b"")
    assert convert_mesh(path, LAYOUT) == Conversion("failed", "the file is empty")
