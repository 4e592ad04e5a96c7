"""Prompts with their expectations, and the TOML file that lists them."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from gim_core import GimError
from gim_core.files import PathLike
from gimdiff_train.evaluation.appearance import BASIC_COLOURS, MATERIAL_RULES

type Section = Literal["general", "parts", "counts", "wordy", "held_out", "unknown"]
type PartName = Annotated[str, AfterValidator(lambda name: name.replace("_", " "))]


class Request(BaseModel):
    """A prompt, and what its sample must be. docs/evaluation.md defines each expectation."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    prompt: str
    category: str | None = None
    section: Section = "general"
    size_metres: tuple[PositiveFloat, PositiveFloat] | None = None
    colour: str | None = None
    colours: dict[PartName, str] = {}
    materials: dict[PartName, str] = {}
    counts: dict[PartName, NonNegativeInt] = {}

    @model_validator(mode="after")
    def check_expectations(self) -> Self:
        colours = [*self.colours.values(), *([] if self.colour is None else [self.colour])]
        for values, valid in (colours, BASIC_COLOURS), (self.materials.values(), MATERIAL_RULES):
            if invalid := [value for value in values if value not in valid]:
                raise ValueError(f"expected one of {', '.join(valid)}; got {invalid[0]!r}")
        if self.size_metres and self.size_metres[0] > self.size_metres[1]:
            raise ValueError(f"expected size_metres as [min, max], got {list(self.size_metres)}")
        return self


def read_requests(path: PathLike) -> list[Request]:
    """Read a TOML file that has an array of tables for each section, in the file's order."""
    try:
        sections = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise GimError(f"{path}: cannot be read as TOML: {error}") from error
    requests = []
    for section, entries in sections.items():
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise GimError(f"{path}: expected {section} to be an array of tables")
        for index, entry in enumerate(entries):
            try:
                requests.append(Request.model_validate(entry | {"section": section}))
            except ValidationError as error:
                first = error.errors()[0]
                location = ".".join([f"{section}[{index}]", *map(str, first["loc"])])
                message = first["msg"].removeprefix("Value error, ")
                raise GimError(f"{path}: {location}: {message}") from error
    if not requests:
        raise GimError(f"{path}: holds no prompts")
    return requests
