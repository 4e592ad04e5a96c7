"""Run one conversion over many files."""

import os
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import LifoQueue
from typing import Literal

from gim_core.batch.journal import Journal
from gim_core.batch.worker import Worker
from gim_core.diagnostics import record_warnings
from gim_core.errors import GimError, sanitise_text
from gim_core.files import PathLike
from gim_core.read import compute_file_signature, record_file_signatures
from gim_core.write.common import get_version

# Takes a source and an output path, and returns every file written.
type Converter = Callable[[Path, Path], list[Path]]


@dataclass(frozen=True)
class FileResult:
    """Attributes:
    status: "skipped" if `output` was up to date.
    error: If it "failed", one line that names the source.
    inputs: The signature of each file that was read.
    written: `output` and its companion files.
    """

    source: Path
    output: Path
    status: Literal["converted", "skipped", "failed"]
    error: str | None = None
    warnings: tuple[str, ...] = ()
    inputs: dict[str, str] = field(default_factory=dict, repr=False)
    written: tuple[Path, ...] = field(default=(), repr=False)


def convert_files(
    convert: Converter,
    outputs: dict[Path, Path],
    directory: PathLike,
    settings: object,
    *,
    workers: int | None = None,
    overwrite: bool = False,
    on_result: Callable[[FileResult], object] | None = None,
) -> list[FileResult]:
    """Convert each source to its path in `outputs`, under `directory`. Results keep that order.

    Args:
        convert: A picklable function.
        settings: What determines an output besides its inputs. Its `repr` is compared.
        workers: The number of processes. By default, one for each available core.
        overwrite: Whether to convert every source, and to replace any file.
        on_result: Called in this thread as each source finishes.
    """
    if workers is not None and workers < 1:
        raise GimError(f"expected workers to be at least 1, got {workers}")
    directory = Path(directory)
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GimError(f"cannot be created: {error.strerror}", source=directory) from error
    journal = Journal(directory, f"{get_version()} {settings!r}")
    results, pending = {}, {}

    def report_result(result: FileResult) -> None:
        results[result.source] = result
        if on_result:
            on_result(result)

    for source, output in outputs.items():
        if not overwrite and journal.is_up_to_date(source, output):
            report_result(FileResult(source, output, "skipped"))
        elif not overwrite and (conflict := journal.find_conflict(source, output)):
            reason = f"{output} {conflict}; move it, or pass --overwrite"
            report_result(_build_failure(source, output, reason))
        else:
            pending[source] = output

    def claim_output(source: Path, output: Path) -> None:
        """Without this entry, a file written just before an interruption would be a conflict."""
        if not os.path.lexists(output):
            journal.append_entry(source, output, {}, [])

    worker_count = workers or os.process_cpu_count() or 1
    with closing(_run_conversions(convert, pending, worker_count, claim_output)) as finished:
        for result in finished:
            if result.written:
                journal.append_entry(result.source, result.output, result.inputs, [*result.written])
            report_result(result)
    return [results[source] for source in outputs]


def _run_conversions(
    convert: Converter,
    outputs: dict[Path, Path],
    worker_count: int,
    before_conversion: Callable[[Path, Path], None],
) -> Generator[FileResult]:
    """Yield results in completion order. Each thread supervises one process at a time."""
    idle_workers: LifoQueue[Worker] = LifoQueue()
    for _ in range(worker_count):
        idle_workers.put(Worker())

    def run_conversion(source: Path, output: Path) -> FileResult:
        before_conversion(source, output)
        worker = idle_workers.get()
        try:
            return worker.run_call(partial(_convert_file, convert, source, output))
        except GimError as error:
            return _build_failure(source, output, error.reason)
        finally:
            idle_workers.put(worker)

    threads = ThreadPoolExecutor(worker_count)
    try:
        futures = [threads.submit(run_conversion, *pair) for pair in outputs.items()]
        yield from (future.result() for future in as_completed(futures))
    finally:
        threads.shutdown(cancel_futures=True)
        while not idle_workers.empty():
            idle_workers.get().stop_process()


def _convert_file(convert: Converter, source: Path, output: Path) -> FileResult:
    """Runs in a worker."""
    try:
        files = sorted(source.iterdir()) if source.is_dir() else [source]
        inputs = {str(file): compute_file_signature(file) for file in files}
        output.parent.mkdir(parents=True, exist_ok=True)
        with record_warnings(UserWarning) as warnings, record_file_signatures() as references:
            written = convert(source, output)
    except GimError as error:
        is_named = error.source in (None, str(source))
        return _build_failure(source, output, error.reason if is_named else str(error))
    except Exception as error:  # One file must not stop the batch.
        return _build_failure(source, output, f"{type(error).__name__}: {error}")
    messages = (str(warning).removeprefix(f"{source}: ") for warning in warnings)
    return FileResult(
        source,
        output,
        "converted",
        warnings=tuple(sanitise_text(f"{source}: {message}") for message in messages),
        inputs=references | inputs,
        written=tuple(written),
    )


def _build_failure(source: Path, output: Path, reason: str) -> FileResult:
    return FileResult(source, output, "failed", str(GimError(reason, source=source)))
