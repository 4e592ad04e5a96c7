"""Names for the files that commands write."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path


@dataclass(frozen=True)
class Output:
    """The value of `-o`. Without a `file`, outputs get default names in `directory`."""

    file: Path | None
    directory: Path

    def build_sample_stem(self, prompt: str, seed: int, prompts_path: Path | None) -> Path:
        """The path of a numbered sample, without a suffix. `prompts_path` is `--prompts`."""
        words = [self.file.stem] if self.file else []
        if prompts_path or not self.file:
            words.append(build_file_stem(prompt))
        return self.directory / "-".join([*words, str(seed)])

    def build_sheet_stem(self, prompt: str, prompts_path: Path | None) -> Path:
        """Likewise, for the samples' contact sheet."""
        source = self.file or prompts_path
        return self.directory / f"{source.stem if source else build_file_stem(prompt)}-sheet"


def build_file_stem(prompt: str) -> str:
    """The prompt's words, which are safe in a file name whatever else it holds."""
    from gim_core.geometry import build_slug

    return build_slug(prompt)


def parse_output(text: str | None) -> Output:
    """Interpret `-o`. It names a directory if one exists there, or if it ends in a separator."""
    from gim_core import GimError

    path = Path(text or "")
    if path.is_dir():
        return Output(None, path)
    if text and text.endswith(("/", os.sep)):
        if file := next((each for each in (path, *path.parents) if each.is_file()), None):
            raise GimError(f"{text}: cannot be created, because {file} is a file")
        return Output(None, path)
    if not path.suffix:
        raise GimError(f"{text}: expected a file name with a suffix, or {text}/ for a directory")
    return Output(path, path.parent)


@contextmanager
def reserve_output_path(
    explicit_path: Path | None,
    stem: str | Path,
    suffix: str,
    list_paths: Callable[[Path], list[Path]] = lambda path: [path],
) -> Iterator[Path]:
    """Yield `explicit_path`, or else the first numbered name for which none of `list_paths` exists.

    Those paths are reserved, so that concurrent commands get different names. The directory of
    `stem` is created if it is missing.
    """
    from gim_core.files import reserve_path

    if explicit_path is not None:
        yield explicit_path
        return
    with create_directory(Path(f"{stem}{suffix}").parent):
        for number in count(1):
            path = Path(f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}")
            paths = list_paths(path)
            with ExitStack() as stack:
                if all(
                    not os.path.lexists(each)
                    and stack.enter_context(reserve_path(each))
                    and not os.path.lexists(each)  # The previous holder may have written it.
                    for each in paths
                ):
                    yield path
                    return


@contextmanager
def create_directory(directory: Path) -> Iterator[None]:
    """Create `directory` and its parents, and remove the new ones again on failure."""
    missing = [each for each in (directory, *directory.parents) if not each.exists()]
    directory.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        with suppress(OSError):  # Another command has written there.
            for each in missing:
                each.rmdir()
        raise
