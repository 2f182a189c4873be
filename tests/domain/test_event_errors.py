import pytest

from dartlit.domain.event_errors import IN_SECONDS, IN_STILLS, Happening, tally


def events(text):
    pairs = (word.split("@") for word in text.split())
    return [
        Happening("takeout", float(at)) if name == "out" else Happening("throw", float(at), name or None)
        for name, at in pairs
    ]


@pytest.mark.parametrize(
    ("true", "found", "tolerance", "faults", "right"),
    [
        ("", "", IN_SECONDS, [], 0),
        ("20@1 out@5", "20@1.9 out@4.2", IN_SECONDS, [], 1),
        ("@1", "T5@1", IN_SECONDS, [], 0),
        ("20@1", "1@1", IN_SECONDS, ["wrong_segment"], 0),
        ("20@1 5@3", "5@3.1", IN_SECONDS, ["missed"], 1),
        ("20@1 5@3", "20@3.1 5@3.1", IN_SECONDS, ["late"], 2),
        ("20@1", "1@4", IN_SECONDS, ["late", "wrong_segment"], 0),
        ("20@1", "20@8", IN_SECONDS, ["missed", "invented"], 0),
        ("20@3", "20@1", IN_SECONDS, ["invented", "missed"], 0),
        ("out@1", "20@1", IN_SECONDS, ["missed", "invented"], 0),
        ("20@0 5@0", "5@0 20@0 1@0", IN_STILLS, ["invented"], 2),
        ("out@3 20@3", "20@3 out@4", IN_STILLS, ["late"], 1),
    ],
)
def test_each_error_is_named(true, found, tolerance, faults, right):
    counted = tally(events(true), events(found), tolerance)
    assert ([error.fault for error in counted.errors], counted.segments_right) == (faults, right)
    assert (counted + counted).events_wrong == 2 * (len(faults) - faults.count("wrong_segment"))
