import ast
import re
import tomllib
from pathlib import Path

import pytest

import shapes
import toy_run

ROOT = Path(__file__).parents[2]
DIRECTORIES = sorted(path.parent for path in ROOT.glob("packages/*/pyproject.toml"))


def read_pyproject(directory):
    return tomllib.loads((directory / "pyproject.toml").read_text(encoding="utf-8"))


BUNDLE = read_pyproject(ROOT)
PACKAGES = {directory.name: read_pyproject(directory)["project"] for directory in DIRECTORIES}


def test_the_bundle_holds_all_five_packages_at_one_version():
    modules = {
        path.parent.relative_to(ROOT).as_posix() for path in ROOT.glob("packages/*/src/*/py.typed")
    }
    assert len(modules) == 5
    assert set(BUNDLE["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]) == modules
    for key in ("version", "requires-python"):
        assert {project[key] for project in PACKAGES.values()} == {BUNDLE["project"][key]}
    assert BUNDLE["project"]["scripts"] == PACKAGES["gimdiff-cli"]["scripts"]
    cli, train = (PACKAGES[f"gimdiff-{name}"]["optional-dependencies"] for name in ("cli", "train"))
    assert BUNDLE["project"]["optional-dependencies"] == cli | train


def test_the_bundle_needs_exactly_the_packages_third_parties():
    needed = {entry for project in PACKAGES.values() for entry in project["dependencies"]}
    siblings = {f"{name}=={BUNDLE['project']['version']}" for name in PACKAGES}
    assert set(BUNDLE["project"]["dependencies"]) == needed - siblings
    assert not any(entry.startswith(tuple(PACKAGES)) for entry in needed - siblings)


def test_the_supported_pythons_agree():
    noxfile = (ROOT / "noxfile.py").read_text(encoding="utf-8")
    oldest, *_ = ast.literal_eval(re.search(r"^PYTHONS = (.*)", noxfile, re.MULTILINE)[1])
    assert BUNDLE["project"]["requires-python"] == f">={oldest}"
    assert (ROOT / ".python-version").read_text().strip() == oldest
    tested = ast.literal_eval(re.search(r"^PACKAGES = (.*)", noxfile, re.MULTILINE)[1])
    assert sorted(tested) == sorted(PACKAGES)


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("gim-core", "result.glb"),
        ("gim-vae", "result.glb"),
        ("collab-control", "depth/model.safetensors"),
        ("gimdiff-train", "run/collab/model.safetensors"),
        ("gimdiff-cli", "result.glb"),
    ],
)
def test_a_readmes_example_runs(name, result, tmp_path, monkeypatch):
    text = (ROOT / "packages" / name / "README.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shapes.build_torus().export("chair.glb")
    toy_run.write_meshes(tmp_path / "meshes")
    toy_run.write_preset(tmp_path).rename("my-preset.toml")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert (tmp_path / result).stat().st_size > 10_000
