"""These use the shipped model's text encoder."""

import json
import warnings

import pytest

from collab_control import Base
from gimdiff.defaults import STARTER
from gimdiff.generation.prompt_rewriting import PromptRewriter, UnknownCategoryWarning

CAPTIONS = {
    "chair": ["chair", "seat", "something to sit on"],
    "mug": ["mug", "coffee cup", "something to drink from"],
    "orange": ["orange", "citrus fruit"],
    "red barn": ["red barn", "farm building"],
}
VARIANTS = {"chair": ["carved chair", "wooden chair", "brown chair"]}
ADJECTIVES = [["tall", "low"], ["red", "orange", "brown", "grey"]]


@pytest.fixture(scope="module")
def base():
    return Base.from_pretrained(STARTER / "base")


@pytest.mark.filterwarnings("error::gimdiff.generation.prompt_rewriting.UnknownCategoryWarning")
@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("A chair.", "chair"),
        ("something to drink tea from", "mug"),
        ("a Gray, tall seat", "tall grey chair"),
        ("a brown chair with grey legs", "brown chair"),
        ("a low poly chair", "chair"),
        ("low-poly low mug", "low mug"),
        ("a wooden seat for the hall", "wooden chair"),
        ("a wooden chair, carved", "carved chair"),
        ("a wooden mug", "mug"),
        ("an orange", "orange"),
        ("a tall red barn", "tall red barn"),
    ],
)
def test_a_prompt_is_put_in_the_words_of_training(base, prompt, expected):
    assert PromptRewriter(CAPTIONS, ADJECTIVES, VARIANTS).rewrite_prompt(prompt, base) == expected


def test_a_far_prompt_names_the_nearest_categories(base):
    with pytest.warns(UnknownCategoryWarning, match="made 'mug'; its nearest categories are mug, "):
        PromptRewriter(CAPTIONS, ADJECTIVES).rewrite_prompt("an espresso machine's warranty", base)


def test_the_categories_that_release_0_1_stored_still_open(base, tmp_path):
    (tmp_path / "collab").mkdir()
    stored = {"captions": CAPTIONS, "adjectives": ["grey", "tall"]}
    (tmp_path / "collab/kinds.json").write_text(json.dumps(stored))
    rewriter = PromptRewriter.read(tmp_path)
    assert rewriter.names == sorted(CAPTIONS)
    with warnings.catch_warnings(action="error", category=UnknownCategoryWarning):
        assert rewriter.rewrite_prompt("a tall grey cup for coffee", base) == "grey tall mug"
