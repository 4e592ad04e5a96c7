import pytest
from PIL import Image

from gim_core import GimError
from gimdiff.building.manifest import read_manifest
from gimdiff.generation.prompts import read_prompts

EXPECTED = {
    "chair": {"prompt": "a chair, red", "seed": 7, "height": 0.9, "faces": 1200, "pivot": "bottom"},
    "café": {"prompt": "a mug", "seed": 0, "pivot": "centre"},
}


def read_settings(directory, text, suffix=".csv", **overrides):
    path = directory / f"set{suffix}"
    path.write_bytes(text.encode())
    return {prop.name: prop.settings for prop in read_manifest(path, overrides).props}


@pytest.mark.parametrize(
    "text",
    [
        'name,prompt,seed,height,faces,pivot\nchair,"a chair, red",7,0.9,1200,\n'
        "café,a mug,0,,,centre",
        "\ufeffsep=;\r\nTavern props;;\r\n\r\nName;Prompt;Seed;Height (m);Triangle budget;Pivot\r\n"
        "chair;a chair, red;7;0,9;1.200;Bottom\r\n;;;;;\r\ncafé;a mug;0;;;Center\r\n",
        "Notes\tprompt\tname\tHeight [cm]\tTris\tseed\tpivot\tDescription\n"
        'x\t"a chair,\nred"\tchair \t90\t1,200\t7.0\t\ty\n# later\n\ta mug\tcafé\t\t\t0\tcentre\n',
    ],
    ids=["plain", "european", "tabs"],
)
def test_a_csv_is_read_as_spreadsheets_save_it(text, tmp_path):
    assert read_settings(tmp_path, text) == EXPECTED


def test_a_row_overrides_the_options_and_those_the_defaults(tmp_path):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "palette.png")
    text = """
        faces = 100
        height = "50 cm"
        [defaults]
        palette = "palette.png"
        seed = 3
        [[props]]
        prompt = "A chair"
        [[props]]
        name = "b"
        prompt = "a bed"
        max_error = "0.5%"
        size = 2
        ground = false
    """
    shared = {"palette": ["#ff0000"], "seed": 3}
    assert read_settings(tmp_path, text, ".toml", faces=200) == {
        "a-chair": shared | {"prompt": "A chair", "faces": 200, "height": 0.5, "pivot": "bottom"},
        "b": shared | {"prompt": "a bed", "max_error": 0.005, "size": 2, "ground": False},
    }


def test_default_seeds_depend_on_the_name_alone(tmp_path):
    first = read_settings(tmp_path, "name,prompt,lods\ndefaults,,3\na,a crate\nb,a crate")
    assert first == read_settings(tmp_path, "name,prompt,lods\nb,a crate,3\na,a crate,3")
    assert first["a"]["seed"] != first["b"]["seed"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("b,a bed,,tall", "expected height as a number"),
        ('b,a bed,,"1,200"', "write 1.2 or 1200"),
        ("b,a bed,,-1", "expected a height from"),
        ("b,a bed,,1,2", "at least 4 faces"),
        ("b,a bed,,1,100.5", "whole number"),
        ("b,a bed,x.glb", "either prompt or mesh"),
        ("b,,", "got neither"),
        ("b,,absent.glb", "does not exist"),
        ("b,,a.fbx", "expected a mesh as"),
        ("b,???", "no words"),
        ("A,a bed", "also the name on line 2"),
        ("../b,a bed", "valid as a file name"),
        ("NUL,a bed", "valid as a file name"),
        ("b,a bed,,1,100,extra", "expected 5 cells"),
        ('b,"a bed\nc,a mug', "quotes"),
    ],
)
def test_a_bad_row_is_named_with_its_line(row, reason, tmp_path):
    with pytest.raises(GimError, match=f"set.csv, line 4: .*{reason}"):
        read_settings(tmp_path, f'name,prompt,mesh,height,faces\na,"a\nchair"\n{row}\n')


@pytest.mark.parametrize(
    ("suffix", "text", "reason"),
    [
        (".csv", "a chair\na bed", "expected a header row"),
        (".csv", "name,prompt,hieght\na,a bed,1", "line 1: .*did you mean 'height'"),
        (".csv", "name,prompt\na,\nb,a bed\nc,", r"line 2: .*also invalid: line 4"),
        (".csv", "name,prompt", "expected 1 to 1,000 props"),
        (".toml", "\n\nlods = 99\n[[props]]\nprompt='a'", "line 3: expected lods"),
        (".toml", "[[props]]\nprompt='a'\n\n[[props]]\npromt='b'", "line 4: .*mean 'prompt'"),
        (".toml", "props = [\n{prompt='a'},\n{prompt='b', seed=true}]", "line 3: .*seed"),
        (".toml", "[[props]]\nprompt='a'\nlayout='atlas'", "line 1: layout applies to the whole"),
        (".toml", "lods=2\n[[props]]\nprompt='a'\nformat='obj'", "line 2: lods needs a .glb"),
        (".toml", "[[props]]\nprompt = a", "line 2: invalid TOML"),
        (".toml", "palette = 5\n[[props]]\nprompt='a'", "line 1: expected palette"),
    ],
)
def test_a_bad_manifest_is_rejected_with_the_cause(suffix, text, reason, tmp_path):
    with pytest.raises(GimError, match=reason):
        read_settings(tmp_path, text, suffix)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'name,prompt,seed\nx,"a chair, red",1\ny,a bed,2\n'),
        ("a.csv", "Prompt\r\na chair, red\r\na bed\r\n"),
        ("a.csv", "a chair, red\na bed\n"),
        ("a.txt", "name\tprompt\nx\ta chair, red\ny\ta bed\n"),
    ],
)
def test_the_prompts_option_does_not_take_a_header_for_a_prompt(name, text, tmp_path):
    (tmp_path / name).write_text(text, newline="")
    assert read_prompts(tmp_path / name) == ["a chair, red", "a bed"]


def test_the_prompts_option_rejects_columns_of_unknown_meaning(tmp_path):
    (tmp_path / "a.csv").write_text("id,thing\n1,a chair\n")
    with pytest.raises(GimError, match="names one of them prompt"):
        read_prompts(tmp_path / "a.csv")
