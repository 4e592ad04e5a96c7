"""The page's editing controls."""

import numpy as np
from playwright.sync_api import expect

import gim_core


def get_part_points(mesh, name):
    return np.unique(gim_core.finish(mesh, keep=[name]).vertices.round(5), axis=0)


def has_same_part(mesh, other, name):
    return np.array_equal(get_part_points(mesh, name), get_part_points(other, name))


def test_edits_keep_what_was_chosen_and_can_be_chained(tab):
    tab.generate_mesh("a chair", 1)
    source = tab.download_mesh()
    names = source.parts.names

    tab.get_control("Keep the shape").check()
    tab.get_control("Describe the result").fill("a red chair")
    tab.apply_edit()
    recoloured = tab.download_mesh()
    assert recoloured.metadata["prompt"] == "a red chair"
    assert all(has_same_part(source, recoloured, name) for name in names)
    assert not np.array_equal(source.albedo_srgb, recoloured.albedo_srgb)

    tab.get_control("Keep the shape").uncheck()
    tab.get_control("Keep leg-2").check()
    expect(tab.page.locator("#edit-hint")).to_have_text("Keeps 1 part, and makes the rest anew.")
    tab.apply_edit()
    remade = tab.download_mesh()
    assert [name for name in names if has_same_part(source, remade, name)] == ["leg-2"]

    for name in names:
        tab.get_control(f"Keep {name}").check()
    tab.get_button("Apply edit").click()
    expect(tab.message).to_contain_text("nothing is left to change")

    # The history leads back to the source, whose variations are new entries.
    tab.select_entry(3)
    expect(tab.get_control("Describe the result")).to_have_value("a red chair")
    tab.page.get_by_label("Strength").fill("0.75")
    tab.get_control("Variations").fill("2")
    tab.apply_edit()
    first = tab.download_mesh()
    tab.select_entry(0)
    second = tab.download_mesh()
    assert tab.entries.count() == 6
    assert first.metadata["edit"] == {"keep_shape": False, "keep": [], "strength": 0.75}
    assert not has_same_part(first, second, "leg-1")
