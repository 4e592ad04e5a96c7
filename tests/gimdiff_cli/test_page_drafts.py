"""The page's storage. tests/programs/check_browser*.py test the rest in a browser."""

import numpy as np
import pytest

from gim_core import GimError, Mesh
from gimdiff.ui.drafts import Draft, DraftStore


def test_the_least_recently_used_draft_is_evicted():
    faces, uv = np.array([[0, 1, 2]], np.int32), np.zeros((3, 2), np.float32)
    draft = Draft(mesh=Mesh(np.eye(3), faces, uv, np.zeros((1, 1, 4), np.uint8)), stem="a")
    store = DraftStore(2 * draft.byte_count)
    first, second = store.add_draft(draft), store.add_draft(draft)
    store.get_draft(first)
    third = store.add_draft(draft)
    assert store.get_draft(first) is store.get_draft(third) is draft
    with pytest.raises(GimError, match="no longer has that result"):
        store.get_draft(second)
