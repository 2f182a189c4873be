import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from dartlit.cli.config.overrides import parse_override, quote_paths


@pytest.mark.parametrize(
    ("override", "jobs"),
    [
        ("data.val_folders=a,2024_01,é", [["a"], ["2024_01"], ["é"]]),
        ("data.val_folders=[a,b]", [["a", "b"]]),
        ("data.val_folders=[a,b],[2024_01],[]", [["a", "b"], ["2024_01"], []]),
        ("data.root=[a,b (1)],c", [["a", "b (1)"], "c"]),
    ],
)
def test_in_a_grid_commas_outside_brackets_part_the_jobs(override, jobs):
    parsed = OverridesParser.create().parse_override(quote_paths(override, commas_sweep=True))
    choices = (
        parsed.sweep_string_iterator() if parsed.is_sweep_override() else [parsed.get_value_element_as_str()]
    )
    assert [OverridesParser.create().parse_override(f"key={choice}").value() for choice in choices] == jobs


@pytest.mark.parametrize(
    ("override", "value"),
    [
        ("data.val_folders=a,b", ["a", "b"]),
        ("data.val_folders=[Ann's, b/*]", ["Ann's", "b/*"]),
        ("data.root=a,b", "a,b"),
        ("data.root=[é, ../b]", ["é", "../b"]),
        ("data.root=['a,b',c]", ["a,b", "c"]),
        ("data.root=[old]", "[old]"),
    ],
)
def test_paths_and_folders_need_no_quotes(tmp_path, monkeypatch, override, value):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[old]").mkdir()
    assert parse_override(override)[1] == value
