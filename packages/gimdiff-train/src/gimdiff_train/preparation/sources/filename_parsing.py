"""Derive a caption and a family of variants from a file's name."""

import re
import unicodedata
from pathlib import PurePosixPath
from posixpath import basename, dirname, splitext

PLACEHOLDER_CAPTION = "object"
# Persian and Sinhala words contain these.
JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
# Exporters name files so, and put the object's name on the directory.
EMPTY_NAME = re.compile(
    "(models?( normalized)?|mesh(es)?|scene|source|textured|untitled|gltf"
    "|modell|modelo|modèle|модель|без имени|模型|场景|未命名|无标题|モデル|無題|모델)?"
)
# Words that may come before the name that variants share.
VARIANT_WORD = re.compile(
    "beige|black|blue|brown|cyan|gold|gray|green|grey|orange|pink|purple|red|silver|white|yellow"
    "|dark|light|bronze|metal|stone|wood|wooden|autumn|fall|snow|spring|summer|winter"
    "|big|double|half|high|huge|large|long|low|medium|mini|narrow|short|single|small|tall|thick"
    "|thin|tiny|triple|wide|back|bottom|front|left|right|top|lower|upper|round|square"
    "|broken|clean|closed|cracked|damaged|decorated|destroyed|detailed|dirty|empty|full|open"
    "|rusty|simple|worn|alt|backup|copy|export|final|fixed|highpoly|lod|lowpoly|new|old|poly"
    "|recolor|recolour|rigged|variant|var|version|glb|gltf|obj|mesh|model|prop|[a-z]{1,2}"
)


def is_identifier(name: str) -> bool:
    """Whether it is a hash or a UUID, as Objaverse's names are."""
    return re.fullmatch(r"[0-9a-fA-F-]{24,}", name) is not None


def derive_caption(source: str) -> str:
    """`props/woodenChair_02.glb` gives "wooden chair"."""
    for name in _list_names(source):
        if caption := " ".join(_extract_name_words(name)):
            return caption
    return PLACEHOLDER_CAPTION


def derive_family(source: str) -> str:
    """What variants have in common: `SM_Chair_02.glb` and `redChairLarge.obj` give "chair".

    It is the first word that is no `VARIANT_WORD`, as anything may follow. It is empty for a name
    without words, such as a number.
    """
    for name in _list_names(source):
        if words := _extract_name_words(name):
            return next((word for word in words if not VARIANT_WORD.fullmatch(word)), words[0])
        if re.search(r"\d", name):
            break
    return ""


def find_serial_number(source: str) -> int | None:
    """7 for `chair_07_lod1.glb` and for `chair_07/model.obj`."""
    match = re.search(r"\d+", basename(strip_generic_names(source) or source))
    return int(match[0]) if match else None


def strip_generic_names(source: str) -> str:
    """`props/lamp/source/model.glb` gives `props/lamp`. Empty if the stem is not generic."""
    path = stem = splitext(source)[0]
    while path and EMPTY_NAME.fullmatch(basename(path).lower().replace("_", " ")):
        path = dirname(path)
    return "" if path == stem else path


def split_words(text: str) -> list[str]:
    """Lower-case words of any script, split at digits, punctuation and camelCase boundaries."""
    characters, previous = [], ""
    for character in unicodedata.normalize("NFKC", text):
        category = unicodedata.category(character)
        if category == "Lu" and previous == "Ll":
            characters.append(" ")
        # `\w` excludes marks, which are the vowels of Indic scripts and Thai, and emoji.
        is_letter = category[0] in "LM" or category == "So" or character in JOINERS
        characters.append(character if is_letter else " ")
        previous = category
    return "".join(characters).lower().split()


def _list_names(source: str) -> list[str]:
    path = PurePosixPath(source)
    return [path.stem, path.parent.name, path.parent.parent.name]


def _extract_name_words(name: str) -> list[str]:
    words = [word for word in split_words(name) if len(word) > 1 or not word.isascii()]
    return [] if is_identifier(name) or EMPTY_NAME.fullmatch(" ".join(words)) else words
