import toy_run
from command import assert_rejected, assert_success, run_gimdiff
from gimdiff_train import Dataset


def test_prepare_takes_its_options(tmp_path):
    toy_run.write_meshes(tmp_path / "meshes")
    (tmp_path / "a.csv").write_text("ring,a hoop\n")
    (tmp_path / "b.json").write_text('{"ring": "a doughnut"}')
    command = ["prepare", "meshes", "-o", "data"]
    assert_rejected(run_gimdiff(*command, "--timeout", 0, cwd=tmp_path), "above zero")
    options = ["--captions", "a.csv", "--captions", "b.json", "--validation-share", 0]
    result = run_gimdiff(*command, *options, "--procedural", 2, "--workers", 1, cwd=tmp_path)
    assert assert_success(result) == ["data"]
    assert "no caption was given for 2 of 3" in result.stderr
    data = Dataset(tmp_path / "data")
    assert data.sources[3:] == ["procedural/0", "procedural/1"]
    assert (data.captions[1], data.layout.validation_share) == (["a hoop", "a doughnut"], 0)
