import toy_run
from command import assert_success, run_gimdiff
from gim_core import metrics
from gim_core.read import read_surface
from gimdiff_train import Dataset


def test_prepare_train_and_sample_at_toy_size(tmp_path):
    toy_run.write_meshes(tmp_path / "meshes")
    preset = toy_run.write_preset(tmp_path)
    (tmp_path / "captions.csv").write_text("file,caption\nring.glb,a doughnut\n")

    def run_command(command):
        return run_gimdiff(*command.split(), "--preset", preset, cwd=tmp_path)

    assert assert_success(run_command("prepare meshes -o data --captions captions.csv")) == ["data"]
    assert ["a doughnut"] in Dataset(tmp_path / "data").captions
    for stage in ("vae", "base", "collab"):
        result = run_command(f"train {stage} data -o run")
        assert [(tmp_path / line).name for line in assert_success(result)] == [stage]
        assert "6/6" in result.stderr

    model = (tmp_path / "run").rename(tmp_path / "moved")
    output = tmp_path / "out.glb"
    assert_success(run_gimdiff("sample", "a doughnut", "--model", model, "--seed", 0, "-o", output))
    mesh = read_surface(output)
    assert mesh.materials[0].texture_srgb.size == (32, 32)
    assert metrics.compute_surface_area(mesh) > 0
