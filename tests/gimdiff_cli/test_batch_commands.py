import gim_core
import shapes
from command import run_gimdiff


def test_directories_are_converted_past_a_bad_file(tmp_path):
    (tmp_path / "meshes").mkdir()
    shapes.build_square().export(tmp_path / "meshes/a.glb")
    (tmp_path / "meshes/bad.obj").touch()
    arguments = "encode meshes -o images --resolution 16 --max-charts 4 --workers 1"
    encoded = run_gimdiff(*arguments.split(), cwd=tmp_path)
    assert (encoded.returncode, encoded.stdout) == (1, "images/a.npz\n")
    assert encoded.stderr.splitlines()[-2:] == [
        "error: meshes/bad.obj: the file is empty",
        "1 converted, 0 up to date, 1 failed",
    ]
    decoded = run_gimdiff("decode", "images", "-o", "back", "--format", "stl", cwd=tmp_path)
    assert (decoded.returncode, decoded.stdout) == (0, "back/a.stl\n")
    assert "warning: images/a.npz: back/a.stl: is not closed" in decoded.stderr
    assert gim_core.load_mesh(tmp_path / "back/a.stl").bounds[1].round(5).tolist() == [1, 1, 0]
