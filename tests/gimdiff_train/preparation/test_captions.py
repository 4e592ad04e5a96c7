import json
import time

import pytest

from gim_core import GimError
from gimdiff_train.preparation.sources.captions import read_captions
from gimdiff_train.preparation.sources.discovery import find_inputs
from gimdiff_train.preparation.sources.filename_parsing import derive_caption, derive_family
from gimdiff_train.presets.dataset_config import Layout

MESHES = ["a/chair.glb", "b/café table.obj"]
EXPECTED = {MESHES[0]: ["a tall, red chair", "seat"], MESHES[1]: ["table"]}


@pytest.mark.parametrize(
    "text",
    [
        'a/chair.glb,"a tall, red chair"\nchair,seat\ncafé table,table\n',
        "chair,a tall, red chair\nchair,seat\ncafé table,table,,\n",
        "\ufefffile;caption\r\na\\Chair.glb;a tall, red chair\r\n\r\n"
        "chair;seat\r\ncafé table;table",
        "My list\nCaption\tNote\tFile\na tall, red chair\t\tchair\n"
        "seat\t\tchair\ntable\tx\tcafé table",
        'chair,"a tall, red chair"\nchair,seat\nsign,text\ncafé\u00a0table,table\n',
        'chair, "a tall, red chair"\nchair , seat\nother,ignored\ncafe\u0301 table,table\n',
        'id,File name,Caption 1,Caption 2\n1,chair.glb,"a tall,\nred chair",seat\n'
        "2,café table.obj,,table",
        'path,name,licence\nC:\\art\\a\\chair.glb,"a tall, red chair",CC0\na/chair,seat,CC0\n'
        "/art/b/café table.obj,table,CC0",
    ],
)
def test_captions_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "c.csv").write_bytes(text.encode())
    assert read_captions(tmp_path / "c.csv", MESHES) == EXPECTED


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"chair,seat", "could be a/chair.glb or c/chair.glb"),
        (b'a/chair,"seat\nc/chair,stool\n', "quote in the row for 'a/chair' is never closed"),
        (b"a/chair,seat,checked\nc/chair,stool,checked", "which of the columns"),
        (b"a/chair, seat, checked\nc/chair, stool, checked", "every row has 3 cells"),
        (b"sofa,seat", "none names a mesh"),
        ("café table,table".encode("cp1252"), "UTF-8"),
    ],
)
def test_doubtful_captions_are_rejected(content, reason, tmp_path):
    (tmp_path / "c.csv").write_bytes(content)
    with pytest.raises(GimError, match=reason):
        read_captions(tmp_path / "c.csv", [*MESHES, "c/chair.glb"])


@pytest.mark.parametrize(
    "content",
    [
        {"chair": ["a tall, red chair", "seat"], "café table": "table", "sofa": "ignored"},
        [
            {"obj_id": "chair", "3dtopia": "a tall, red chair", "other": {"views": 3}},
            {"obj_id": "sofa", "3dtopia": "ignored"},
            {"obj_id": "chair", "3dtopia": None},
            {"file": "a/chair.glb", "captions": ["seat"]},
            {"obj_id": "café table", "3dtopia": " table\n"},
        ],
    ],
)
def test_captions_are_read_from_json(content, tmp_path):
    path = tmp_path / "c.json"
    path.write_text(json.dumps(content))
    assert read_captions(path, MESHES) == EXPECTED
    path.write_text(json.dumps(content)[:-9])
    with pytest.raises(GimError, match="cannot be read as captions"):
        read_captions(path, MESHES)


def test_a_name_gives_a_caption():
    assert derive_caption("props/woodenChair_02.glb") == "wooden chair"
    assert derive_caption("power_drill/textured.obj") == "power drill"
    assert derive_caption("old_lamp/source/model.glb") == "old lamp"


def test_variants_share_a_family():
    chairs = ["chair.glb", "a/SM_Chair_02.obj", "redChairLarge.glb", "chair copy (2).glb"]
    assert {derive_family(name) for name in [*chairs, "chair_b/scene.gltf"]} == {"chair"}
    assert derive_family("donutSprinkles.glb") == derive_family("donut.glb")
    assert derive_family("red_car.glb") != derive_family("red_cup.glb")
    assert derive_family("props/0001.glb") == derive_family(f"x/{'9f' * 16}.glb") == ""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("家具/椅子_01.glb", "椅子"),
        ("桌子/模型.obj", "桌子"),
        ("床０２.obj", "床"),
        ("कुर्सी.obj", "कुर्सी"),
        ("เก้าอี้_2.obj", "เก้าอี้"),
        ("красныйСтул.obj", "красный стул"),
        ("صندلی\u200cها.obj", "صندلی\u200cها"),
        ("cafe\u0301Table.obj", "café table"),
        ("🪑.obj", "🪑"),
    ],
)
def test_a_name_in_any_script_is_a_caption(source, expected):
    assert derive_caption(source) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Model,Category,Caption\nchair.glb,furniture,a wooden chair\ntable.glb,,a round table",
        "Prop,Category,Prompt\nchair,table,a wooden chair\ntable,,a round table",
        "id;Kategorie;Datei;Beschreibung\n2;;chair.glb;a wooden chair\n1;x;table.glb;a round table",
        "id,name,caption\n7,chair,a wooden chair\n8,table,a round table",
        "asset,Short description,text_id\nchair,a wooden chair,4\ntable,a round table,5",
        "modelName,caption_en,negative prompt\nchair,a wooden chair,x\ntable,a round table,",
        "Captions,,\n文件,类别,描述\nchair,家具,a wooden chair\ntable,,a round table",
        "Modèle,Texte\nchair,a wooden chair\ntable,a round table",
        "a wooden chair,chair.glb\na round table,table",
        "Props, chairs, 2026\nchair,a wooden chair\ntable,a round table",
        "chair/,a wooden chair\ntable,a round table",
    ],
)
def test_the_caption_column_is_found_under_other_headers(text, tmp_path):
    (tmp_path / "c.csv").write_text(text, encoding="utf-8")
    actual = read_captions(tmp_path / "c.csv", ["chair.glb", "table.glb", "1.glb", "model.glb"])
    assert actual == {"chair.glb": ["a wooden chair"], "table.glb": ["a round table"]}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Model,Category,Notes\nchair,furniture,a seat\ntable,,round", "'Category', 'Notes'"),
        ("Model, Category, Notes\nchair, furniture, a seat\ntable, , round", "'Category', 'Notes'"),
        ("chair,furniture,a seat\ntable,,round", "'furniture', 'a seat'"),
        ("table,round\nchair,furniture,a seat", "quote the caption of 'chair'"),
        ("file,caption,licence\nchair,a tall, red chair,CC0", "more cells than the header's 3"),
        ("file,category,caption\nsofa,chair,a seat", "no row under the columns"),
    ],
)
def test_ambiguous_columns_are_named(text, reason, tmp_path):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(GimError, match=reason):
        read_captions(tmp_path / "c.csv", ["chair.glb", "table.glb"])


RECORDS = [{"file_name": "1.obj", "text": "a wedge"}, {"file_name": "2.obj", "text": "a spike"}]
JSON_LINES = "".join(f"{json.dumps(record)}\r\n\r\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metadata.jsonl", "\ufeff" + JSON_LINES),
        ("c.NDJSON", JSON_LINES),
        ("c.json", JSON_LINES + '{"model": "absent.obj", "text": "a cube"}'),
        ("c.json", json.dumps({"version": 1, "description": "props", "items": RECORDS})),
        ("c.json", '{"1.obj": {"caption": "a wedge", "tags": "x"}, "2": {"text": ["a spike"]}}'),
        (
            "c.jsonl",
            '{"id": 2, "x": "1.obj", "text": "a wedge"}{"id": 1, "x": "2.obj", "text": "a spike"}',
        ),
        ("c.jsonl", '{"1.obj": "a wedge"}\n{"2.obj": "a spike"}'),
    ],
)
def test_json_lines_and_nested_json_are_read(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    actual = read_captions(tmp_path / name, ["1.obj", "2.obj", "model.obj"])
    assert actual == {"1.obj": ["a wedge"], "2.obj": ["a spike"]}


def test_a_malformed_json_line_is_named(tmp_path):
    (tmp_path / "c.jsonl").write_text(JSON_LINES + "{'file_name': 1}")
    with pytest.raises(GimError, match="line 5"):
        read_captions(tmp_path / "c.jsonl", ["1.obj"])


def find_captions(directory, files, caption_files=()):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    inputs = find_inputs(directory, [directory / n for n in caption_files], Layout(resolution=32))
    return {each.source: list(each.captions) for each in inputs}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "sidecars",
    [
        {"a/1.txt": "a wedge\n", "b/2.txt": "a spike\na nail"},
        {"a/1.obj.txt": "\ufeffa  wedge\r\n", "b/2.TXT": "a spike\r\n\r\na nail\r\n"},
        {"a/1.caption": "a wedge", "a/1.txt": "tags", "b/caption.txt": "a spike\na nail"},
        {"metadata.csv": "file_name,text\na/1.obj,a wedge", "b/2.txt": "a spike\na nail"},
        {
            "a/metadata.jsonl": json.dumps(RECORDS[0]),
            "b/metadata.jsonl": '{"file_name": "2.obj", "text": ["a spike", "a nail"]}',
        },
    ],
)
def test_captions_beside_the_meshes_are_read(sidecars, tmp_path):
    actual = find_captions(tmp_path, {"a/1.obj": "", "b/2.obj": ""} | sidecars)
    assert actual == {"a/1.obj": ["a wedge"], "b/2.obj": ["a spike", "a nail"]}


def test_a_captions_file_takes_precedence_over_sidecars(tmp_path):
    files = {"1.obj": "", "2.obj": "", "1.txt": "old", "2.txt": "a spike", "c.csv": "1,a wedge"}
    files["metadata.csv"] = "1,old\n2,old"
    assert find_captions(tmp_path, files, ["c.csv"]) == {"1.obj": ["a wedge"], "2.obj": ["a spike"]}


@pytest.mark.parametrize(
    ("files", "warning", "expected"),
    [
        ({"lamp.obj": "", "lamp.txt": b"\xa9 Ann, www.example.com"}, "licence", "lamp"),
        ({"lamp.obj": "", "metadata.csv": "file,size,bytes\nlamp,1,2"}, "metadata.csv", "lamp"),
        ({"a/b/1.obj": "", "a/b/1.txt": "\n"}, "has no words", "object"),
    ],
)
def test_a_missing_caption_is_reported(files, warning, expected, tmp_path):
    with pytest.warns(UserWarning, match=warning):
        assert list(find_captions(tmp_path, files).values()) == [[expected]]


def test_a_sidecar_that_is_not_utf8_is_rejected(tmp_path):
    with pytest.raises(GimError, match=r"1\.txt: expected a caption in UTF-8"):
        find_captions(tmp_path, {"1.obj": "", "1.txt": "椅子".encode("gbk")})


@pytest.mark.parametrize("pattern", ["{}/model.obj", "/home/art/props/{}/model", "{}"])
def test_matching_is_not_quadratic_when_files_share_a_stem(pattern, tmp_path):
    """Comparing every row with every file takes over a minute at this count."""
    numbers = range(5000)
    (tmp_path / "c.csv").write_text("".join(f"{pattern.format(n)},prop {n}\n" for n in numbers))
    start = time.process_time()
    actual = read_captions(tmp_path / "c.csv", [f"props/{n}/model.obj" for n in numbers])
    assert time.process_time() - start < 5
    assert actual == {f"props/{n}/model.obj": [f"prop {n}"] for n in numbers}
