"""Expand directories to source files, and name each file's output."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gim_core.errors import GimError
from gim_core.files import PathLike
from gim_core.image.png_io import HEADER, POSITIONS
from gim_core.read import SUFFIXES

type Sources = PathLike | Iterable[PathLike]


def find_meshes(sources: Sources) -> dict[Path, Path]:
    """Map each mesh file in or among `sources` to its path relative to their common directory."""
    return _find_sources(sources, SUFFIXES, lambda _: False)


def find_images(sources: Sources) -> dict[Path, Path]:
    """As `find_meshes`, for .npz files and PNG directories."""
    return _find_sources(sources, (".npz",), is_image_directory)


def is_image_directory(path: Path) -> bool:
    """Whether `GeometryImage.save_pngs` wrote any of it."""
    return (path / HEADER).is_file() or (path / POSITIONS).is_file()


def plan_outputs(sources: dict[Path, Path], directory: PathLike, suffix: str) -> dict[Path, Path]:
    """Map each source to its output. If two would share one, both keep their own suffixes."""
    stems = {source: name.with_name(name.stem) for source, name in sources.items()}
    counts = Counter(str(stem).casefold() for stem in stems.values())
    outputs, used_names = {}, set()
    for source, stem in stems.items():
        name = str(stem if counts[str(stem).casefold()] == 1 else sources[source])
        while name.casefold() in used_names:
            name += "-2"
        used_names.add(name.casefold())
        outputs[source] = Path(directory, name + suffix)
    return outputs


def _find_sources(
    sources: Sources, suffixes: tuple[str, ...], is_source_directory: Callable[[Path], bool]
) -> dict[Path, Path]:
    """A named file is listed even if it is missing, so that its conversion reports that."""

    def walk_directory(root: Path) -> Iterator[Path]:
        for parent, directory_names, file_names in root.walk():
            children = [parent / name for name in directory_names if not name.startswith(".")]
            found = list(filter(is_source_directory, children))
            directory_names[:] = [child.name for child in children if child not in found]
            yield from found
            for name in file_names:
                if name.lower().endswith(suffixes) and not name.startswith("."):
                    yield parent / name

    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else list(map(Path, sources))
    if not paths:
        raise GimError("expected at least 1 source, got none")
    files: dict[str, Path] = {}
    roots = []
    for path in paths:
        is_searched = path.is_dir() and not is_source_directory(path)
        found = sorted(walk_directory(path)) if is_searched else [path]
        if not found:
            raise GimError(
                f"expected files that end in {', '.join(suffixes)}, found none", source=path
            )
        files |= {os.path.abspath(file): file for file in found}  # noqa: PTH100 - keeps symlinks
        roots.append(os.path.abspath(path if is_searched else path / ".."))  # noqa: PTH100
    root = os.path.commonpath(roots)
    return {file: Path(absolute).relative_to(root) for absolute, file in files.items()}
