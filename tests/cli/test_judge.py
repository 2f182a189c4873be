import json

import pytest
from PIL import Image

from tests.games import darts, film, film_camera
from tests.running import dartlit


def judge(folder, source, events, *flags):
    (folder / "events.json").write_text(json.dumps(events), "utf-8-sig")
    return dartlit("judge", source, "--events", folder / "events.json", *flags)


def test_a_video_against_events_of_which_some_are_not_its_own(tmp_path, capsys):
    video = film(tmp_path / "a.mp4", [darts(), darts(0), darts(0, 1), darts()])
    true = [
        {"event": "throw", "time": 1, "segment": 20},
        {"event": "Throw", "time": 2.0, "segment": "t6"},
        {"event": "throw", "time": 30},
    ]
    assert judge(tmp_path, video, true, "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert [error["fault"] for error in figures.pop("errors")] == ["wrong_segment", "invented", "missed"]
    assert figures == {
        **{"events": 3, "missed": 1, "invented": 1, "late": 0, "wrong_segment": 1},
        **{"events_wrong": 66.67, "segments_right": 50},
    }


def test_stills_go_by_their_place(tmp_path, capsys):
    for index, moment in enumerate([darts(0), darts(0, 1)]):
        Image.fromarray(film_camera().shoot(moment)).save(tmp_path / f"{index}.png")
    true = [{"event": "throw", "frame": 0, "segment": segment} for segment in ("20", "6")]
    assert judge(tmp_path, tmp_path, true) == 0
    late, summary = (" ".join(line.split()) for line in capsys.readouterr().out.splitlines())
    assert late == "late true: throw 6 at still 0 found: throw 6 at still 1"
    assert summary.startswith("2 events: 0 missed, 0 invented, 1 late (50.0%). Segments right: 2 of 2")


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ({"throws": []}, "must hold a list"),
        ([{"event": "throw", "time": 1}], "event 1: frame is missing"),
        ([{"event": "trow", "frame": 1}], "expected a throw or a takeout"),
        ([{"event": "throw", "frame": 1, "segment": "T25"}], "'T25' is no segment"),
    ],
)
def test_bad_events_are_named(tmp_path, capsys, events, cause):
    assert judge(tmp_path, tmp_path, events) == 1
    assert cause in capsys.readouterr().err
