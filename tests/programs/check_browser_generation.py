"""Prompts, categories, the history and downloads on the page."""

import re
import zipfile

from playwright.sync_api import expect


def test_categories_are_searched_and_clicked_and_unknown_prompts_are_refused(tab):
    tab.submit_prompt("<i>quixotic</i> zebra")
    expect(tab.message).to_contain_text("knows nothing like '<i>quixotic</i> zebra'")
    assert not re.search("allow.unknown", tab.message.text_content())
    tab.get_button("Try anyway").click()
    tab.wait_for_result()
    expect(tab.page.locator("#title")).to_have_text("<i>quixotic</i> zebra")
    expect(tab.notes).to_have_text(["the model was not trained on anything like this"])
    assert re.fullmatch(r"i-quixotic-i-zebra-\d+\.stl", tab.download_file("STL").name)

    chips = tab.page.locator("#categories button")
    expect(chips).to_have_text(["<b>stool</b>", "chair", "table"])
    expect(tab.page.locator("#examples button")).to_have_text(["a wooden chair", "a round table"])
    assert tab.page.locator("b, i").count() == 0
    tab.get_control("Search categories").fill("dragon")
    expect(tab.page.locator("#search-summary")).to_have_text("None of 3 categories.")
    tab.get_control("Search categories").fill("Desk")
    expect(chips).to_have_text(["table"])
    chips.click()
    expect(tab.summary).to_have_text(re.compile(r"Seed \d+ · [\d,]+ triangles in 4 parts · .* m"))
    assert tab.download_mesh().metadata["prompt"] == "table"

    # A failure replaces the displayed result, which stays in the history.
    tab.submit_prompt("?!")
    expect(tab.message).to_contain_text("the prompt has no words")
    expect(tab.canvas).to_be_hidden()
    expect(tab.summary).to_be_empty()
    expect(tab.get_button("GLB")).to_be_disabled()
    tab.get_button("Remove this result").click()
    tab.wait_for_result()
    expect(tab.page.locator("#title")).to_have_text("table")


def test_the_history_keeps_each_results_settings_and_downloads_as_one_zip(tab):
    tab.generate_mesh("a chair", 5)
    budget, error = tab.get_control("Triangle budget"), tab.page.locator("#settings-error")
    budget.press("3")
    # Longer than the delay after which a valid value is applied.
    tab.page.wait_for_timeout(700)
    assert error.is_hidden()
    assert tab.canvas.is_visible()
    budget.press("Enter")
    expect(error).to_contain_text("the triangle budget must be")
    budget.press_sequentially("00")
    expect(tab.summary).to_contain_text(re.compile(r" (29\d|300) triangles"))
    assert error.is_hidden()
    tab.get_control("Longest side (m)").fill("2.5")

    tab.get_control("Samples").fill("2")
    tab.generate_mesh("a chair", 5)
    expect(budget).to_have_value("")
    tab.page.reload()
    expect(tab.entries).to_have_count(3)
    tab.select_entry(2)
    expect(budget).to_have_value("300")
    mesh = tab.download_mesh()
    assert 290 <= len(mesh.faces) <= 300
    assert round((mesh.bounds[1] - mesh.bounds[0]).max(), 4) == 2.5

    tab.get_button("Select all").click()
    with zipfile.ZipFile(tab.download_file("Download 3 as a zip")) as archive:
        assert archive.namelist() == ["a-chair-5.glb", "a-chair-5-2.glb", "a-chair-6.glb"]
        single = (tab.download_directory / "a-chair-5.glb").read_bytes()
        assert archive.read("a-chair-5.glb") == single != archive.read("a-chair-5-2.glb")
    tab.entries.first.get_by_role("checkbox").uncheck()
    tab.get_control("Format of the selected").select_option("obj")
    with zipfile.ZipFile(tab.download_file("Download 2 as a zip")) as archive:
        assert {"a-chair-5.mtl", "a-chair-5-2.mtl"} < set(archive.namelist())
        assert b"mtllib a-chair-5-2.mtl" in archive.read("a-chair-5-2.obj")
