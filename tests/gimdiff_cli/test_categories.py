"""These use the shipped model's text encoder."""

import json

import pytest

from collab_control import Base
from gimdiff.categories import Categories, UnknownCategoryError
from gimdiff.defaults import STARTER

SYNONYMS = {
    "chair": ["seat"],
    "mug": ["coffee cup"],
    "sofa": [],
    "hat": ["wizard hat"],
    "shelf": [],
    "sword": ["longsword"],
    "stone": ["boulder"],
}
WORDS = ["glowing", "blue", "wizard", "cutlass"]


@pytest.fixture(scope="module")
def base():
    return Base.from_pretrained(STARTER / "base")


@pytest.fixture(scope="module")
def categories():
    return Categories(SYNONYMS, WORDS)


@pytest.mark.parametrize(
    "prompt",
    ["A Chair.", "shelves", "two mugs with lids", "best quality, a coffee cup, 8k", "set of seats"],
)
def test_a_known_name_is_accepted_without_the_encoder(categories, prompt):
    assert categories.check_prompt(prompt, base=None) is None


@pytest.mark.parametrize(
    "prompt",
    ["a couch", "sword glowing blue", "I am looking for a chair", "mug 3d model"],
)
def test_a_related_subject_is_accepted(categories, base, prompt):
    assert categories.check_prompt(prompt, base) is None


@pytest.mark.parametrize(
    "prompt",
    ["a giraffe", "wizard", "a stone monkey", "a rabbit on a chair", "on a sofa, a pig", "hate"],
)
def test_an_unknown_subject_is_refused(categories, base, prompt):
    with pytest.raises(UnknownCategoryError, match="--allow-unknown"):
        categories.check_prompt(prompt, base)


def test_a_refusal_names_the_nearest_categories(categories, base):
    with pytest.raises(UnknownCategoryError, match="nearest categories are mug, "):
        categories.check_prompt("an espresso machine's warranty", base)


def test_categories_that_are_whole_captions_work_in_any_script(base):
    captions = ["a green dragon figurine with wings", "椅子", "деревянный стол"]
    categories = Categories({caption: [caption] for caption in captions})
    for prompt in [*captions, "一把红色的椅子", "Деревянный стол, 8k", "a dragon figurine"]:
        categories.check_prompt(prompt, base)
    with pytest.raises(UnknownCategoryError):
        categories.check_prompt("a fire hydrant", base)


def test_the_list_that_release_0_1_stored_still_opens(base, tmp_path):
    assert Categories.read(tmp_path) is None
    (tmp_path / "collab").mkdir()
    captions = {"mug": ["mug", "something to drink from"], "chair": ["chair", "seat"]}
    stored = {"captions": captions, "adjectives": ["grey", "tall"]}
    (tmp_path / "collab/kinds.json").write_text(json.dumps(stored))
    categories = Categories.read(tmp_path)
    assert categories.names == ["chair", "mug"]
    categories.check_prompt("something to drink tea from", base)
    with pytest.raises(UnknownCategoryError):
        categories.check_prompt("a giraffe", base)


def test_a_word_of_the_training_captions_needs_less_similarity(categories, base):
    categories.check_prompt("a cutlass", base)
    with pytest.raises(UnknownCategoryError):
        Categories(SYNONYMS).check_prompt("a cutlass", base)
