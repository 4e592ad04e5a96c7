"""Requests are read and checked without the model, so that a mistake is reported at once."""

import re
import secrets
from pathlib import Path
from typing import NamedTuple

from gim_core import GimError
from gimdiff.tables import PROMPT_HEADINGS, TABLE_SUFFIXES, find_table, normalise_heading, read_text

MAX_PROMPT_CHARACTERS = 1000
MAX_SEED = 2**32 - 1
MAX_MESHES = 1000


class SampleRequest(NamedTuple):
    prompt: str
    seed: int


def build_requests(
    prompt: str | None, prompts_path: Path | None, seed: int | None, seed_count: int
) -> list[SampleRequest]:
    """Every prompt on each of `seed_count` consecutive seeds."""
    if (prompt is None) == (prompts_path is None):
        raise GimError('expected either a prompt, such as "a wooden chair", or --prompts FILE')
    prompts = read_prompts(prompts_path) if prompts_path else [prompt or ""]
    if (mesh_count := len(prompts) * seed_count) > MAX_MESHES:
        raise GimError(f"expected up to {MAX_MESHES:,} meshes a run, got {mesh_count:,}")
    first_seed = generate_seed() if seed is None else seed
    seeds = range(first_seed, first_seed + seed_count)
    for extreme_seed in (seeds[0], seeds[-1]):
        check_request(prompts[0], extreme_seed)
    return [SampleRequest(prompt, seed) for prompt in prompts for seed in seeds]


def generate_seed() -> int:
    """Short enough to type again."""
    return secrets.randbelow(1_000_000)


def check_request(prompt: str, seed: int) -> None:
    if not any(character.isalnum() for character in prompt):
        raise GimError('the prompt has no words; describe an object, such as "a wooden chair"')
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        raise GimError(f"expected up to {MAX_PROMPT_CHARACTERS} characters, got {len(prompt)}")
    if any("\ud800" <= character <= "\udfff" for character in prompt):
        raise GimError("the prompt is not valid text; check the terminal's encoding")
    if not 0 <= seed <= MAX_SEED:
        raise GimError(f"expected a seed from 0 to {MAX_SEED}, got {seed}")


def read_prompts(path: Path) -> list[str]:
    """One prompt a line or a table's row, without blank lines and those that begin with #."""
    prompts = []
    for number, line in _list_prompt_lines(path):
        prompt = " ".join(line.split())
        if prompt and not prompt.startswith("#"):
            try:
                check_request(prompt, 0)
            except GimError as error:
                raise GimError(f"{path}, line {number}: {error}") from error
            prompts.append(prompt)
    if not prompts:
        raise GimError(f"{path}: holds no prompts; write one on each line")
    return prompts


def _list_prompt_lines(path: Path) -> list[tuple[int, str]]:
    text, is_table = read_text(path), path.suffix.lower() in TABLE_SUFFIXES
    headings = PROMPT_HEADINGS if is_table else PROMPT_HEADINGS[:1]
    table = find_table(path, text, headings)
    if table and (is_table or table.header.line_number == 1):
        header = list(map(normalise_heading, table.header.cells))
        column = header.index(next(filter(header.__contains__, headings)))
        # If the prompt comes last, further cells are its own unquoted commas.
        stop = None if column == len(header) - 1 else column + 1
        return [(x.line_number, ", ".join(filter(None, x.cells[column:stop]))) for x in table.rows]
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if is_table and len(lines) > 1 and all(re.search(r"[;\t]|,\S", line) for _, line in lines):
        raise GimError(f"{path}: has several columns; add a header that names one of them prompt")
    return lines
