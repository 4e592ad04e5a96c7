import sys

import pytest

from gimdiff.commands import deferred_imports


@pytest.fixture
def package(tmp_path, monkeypatch):
    (directory := tmp_path / "slow_package").mkdir()
    (directory / "__init__.py").write_text("VALUE = 7\ndef double(x):\n    return 2 * x\n")
    (directory / "member.py").write_text("VALUE = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(deferred_imports, "DEFERRED_MODULES", {"slow_package": ("double",)})
    monkeypatch.setattr(sys, "meta_path", [deferred_imports.DeferringFinder(), *sys.meta_path])
    yield __import__("slow_package")
    for name in ("slow_package", "slow_package.member"):
        sys.modules.pop(name, None)


def test_a_listed_function_executes_its_module_only_when_called(package):
    from slow_package import double, member

    assert (member.VALUE, "VALUE" in vars(package)) == (1, False)
    assert (double(4), double(5), vars(package)["VALUE"]) == (8, 10, 7)


def test_any_other_attribute_executes_the_module(package):
    assert package.VALUE == 7
    assert package.double.__name__ == "double"
    assert not hasattr(package, "missing")
