import string

import pytest
import torch
import transformers
from transformers import BertConfig, BertModel

import tiny_models
from collab_control import TextConditioning
from collab_control.text_encoding import embed_masked, spell_unknown_words
from coupled import build_model

TOKENS = [*tiny_models.TOKENS, *(f"##{digit}" for digit in string.digits)]


def test_words_outside_the_vocabulary_stay_distinct():
    torch.manual_seed(0)
    encoder = BertModel(BertConfig(**tiny_models.ENCODER | {"vocab_size": len(TOKENS)})).eval()
    prompts = ["椅子", "桌子", "床", "船", "a 床", "เรือ", "รถ", "🪑", "🚗"]
    states = embed_masked(encoder, tiny_models.build_tokenizer(TOKENS), prompts).states
    assert torch.pdist(states.flatten(1)).min() > 0.1


def test_known_words_are_kept_and_ascii_needs_no_tokenizer():
    assert spell_unknown_words(tiny_models.build_tokenizer(TOKENS), "café 床") == "café  u5e8a "
    assert spell_unknown_words(None, "a chair?") == "a chair?"


def test_long_text_logs_no_warning(monkeypatch):
    base, warnings = build_model("pixart").base, []
    logger = transformers.logging.get_logger("transformers.tokenization_utils_base")
    monkeypatch.setattr(logger, "warning", warnings.append)
    base.embed(["床 " + "a " * 100])
    base.compute_text_fingerprint()
    assert not warnings
    base.tokenizer("a " * 100)
    assert "Token indices" in warnings[0]


@pytest.mark.parametrize("family", ["sdxl", "pixart"])
def test_trimmed_rows_stack_into_the_original_batch(family):
    expected = build_model(family).base.embed(["a", "a big dog", "cat"])
    rows = [expected.select_rows(slice(index, index + 1)).trim_padding() for index in range(3)]
    if family == "pixart":
        assert [row.states.shape[1] for row in rows] == [3, 9, 5]
        expected = expected._replace(states=expected.states * expected.mask[..., None])
    torch.testing.assert_close(TextConditioning.stack_rows(rows), expected, atol=0, rtol=0)


def test_casting_keeps_the_mask_and_counts_every_tensor():
    mask = torch.ones(1, 2, dtype=torch.int64)
    text = TextConditioning(torch.ones(1, 2, 3), mask, torch.ones(1, 5), [torch.ones(1, 7)])
    assert text.to(dtype=torch.bfloat16).nbytes == 2 * (6 + 5 + 7) + 8 * 2
