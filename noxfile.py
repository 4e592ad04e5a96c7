# /// script
# dependencies = ["nox>=2026.12.24", "uv>=0.14.1"]
# ///
"""`nox` runs every check on the Python that runs it. `nox -s matrix` tests each supported one.

The sessions `validator`, `blender` and `browser` need Node.js 26, Blender and Chromium on the PATH.
`engines` needs the first two, and Godot 3's server.
If uv is missing, nox installs it in `.nox` and reuses that environment's Python in later runs.
Pass `--script-mode fresh` after changing to another Python.
"""

import json
import os
import tomllib
from pathlib import Path

import nox

PYTHONS = ["3.14", "3.15"]
VALIDATOR_MANIFEST = {
    "engines": {"node": ">=26"},
    "dependencies": {"gltf-validator": "2.0.0-dev.3.10"},
}
# Slowest first, so that `nox --parallel N` balances its processes.
PACKAGES = ["gimdiff-train", "gim-core", "gimdiff-cli", "collab-control", "gim-vae"]
# Optional requirements, without which some of a package's tests are skipped.
EXTRAS = {
    "gimdiff-train": ["./packages/gimdiff-train[ray]", "pyvista>=0.49.3"],
    "collab-control": ["peft>=0.21"],
}
PYTEST = "pytest>=9.2"
WITHOUT_KERNELS = {"HATCH_BUILD_NO_HOOKS": "true"}

# The tests' tiny networks gain nothing from threads, which are slow when the cores are shared.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# The tests start many processes, and each would otherwise compile torch's modules from source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# uv links packages from its cache, so all environments share one copy of torch's 5.3 GB.
nox.options.default_venv_backend = "uv"
nox.options.download_python = "never"
# A package's tests must pass with only its own dependencies, so environments are never reused.
nox.options.reuse_venv = "never"
nox.options.allow_parallel = True
nox.options.sessions = ["lint", "layers", "package", "whole", "types"]


def list_package_paths(package: str) -> list[str]:
    """The directories of `package` and its siblings, so that no index is asked for our names."""
    settings = tomllib.loads(Path(f"packages/{package}/pyproject.toml").read_text("utf-8"))
    names = [requirement.partition("==")[0] for requirement in settings["project"]["dependencies"]]
    return [f"./packages/{name}" for name in [package, *names] if name in PACKAGES]


@nox.session
def lint(session: nox.Session) -> None:
    session.install("ruff~=0.17.9")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")


@nox.session
def layers(session: nox.Session) -> None:
    session.install("import-linter>=2.18")
    session.install("--no-deps", ".", env=WITHOUT_KERNELS)
    session.run("lint-imports")


@nox.session
def types(session: nox.Session) -> None:
    session.install("mypy~=2.5.0", ".", env=WITHOUT_KERNELS)
    session.run("mypy")


@nox.session(name="package")
@nox.parametrize("name", PACKAGES, ids=PACKAGES)
def run_package_tests(session: nox.Session, name: str) -> None:
    """One package's tests, with only its own dependencies installed."""
    session.install(PYTEST, *list_package_paths(name), *EXTRAS.get(name, ()))
    session.run("pytest", f"tests/{name.replace('-', '_')}", *session.posargs)


@nox.session(name="whole")
def run_bundle_tests(session: nox.Session) -> None:
    """The tests across packages, on the bundle. Editing a foreign mesh uses gimdiff-train."""
    session.install(PYTEST, ".")
    session.run("pytest", "tests/whole", "tests/gimdiff_cli/test_editing.py", *session.posargs)


def run_with_validator(session: nox.Session, test_file: str) -> None:
    prefix = Path(session.create_tmp()).resolve()
    (prefix / "package.json").write_text(json.dumps(VALIDATOR_MANIFEST), "utf-8")
    session.install(PYTEST, *list_package_paths("gim-core"))
    with session.chdir(prefix):
        session.run("npm", "install", "--engine-strict", "--no-audit", external=True)
    env = {"NODE_PATH": str(prefix / "node_modules")}
    session.run("pytest", test_file, *session.posargs, env=env)


@nox.session
def validator(session: nox.Session) -> None:
    """Exported GLB files against Khronos's glTF validator."""
    run_with_validator(session, "tests/programs/check_validator.py")


@nox.session
def engines(session: nox.Session) -> None:
    """Levels of detail and collision in Blender, Godot and the validator."""
    run_with_validator(session, "tests/programs/check_engines.py")


@nox.session
def blender(session: nox.Session) -> None:
    """Exported files in Blender."""
    session.install(PYTEST, *list_package_paths("gim-core"))
    session.run("pytest", "tests/programs/check_blender.py", *session.posargs)


@nox.session
def browser(session: nox.Session) -> None:
    """`gimdiff ui` in Chromium."""
    session.install(PYTEST, "playwright>=1.66.1", ".[ui]")
    test_files = sorted(Path("tests/programs").glob("check_browser*.py"))
    session.run("pytest", *test_files, *session.posargs)


@nox.session
def gpu(session: nox.Session) -> None:
    """Every CUDA path once, and the paper-size benchmark. Skips without a CUDA device."""
    session.install(".")
    session.run("python", "tools/check_gpu.py", *session.posargs)


@nox.session(python=PYTHONS)
@nox.parametrize("name", [*PACKAGES, "whole"], ids=[*PACKAGES, "whole"])
def matrix(session: nox.Session, name: str) -> None:
    """`package` and `whole` on each supported Python."""
    if name == "whole":
        run_bundle_tests(session)
    else:
        run_package_tests(session, name)
