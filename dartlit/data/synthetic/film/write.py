"""A rendered game on disk: a video a camera, and `events.json`."""

import json
from pathlib import Path
from typing import Any

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs, never
from dartlit.common.progress import with_progress
from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.domain.board import Board
from dartlit.media.recording import is_our_video, recording


def true_events(script: Script) -> list[dict[str, Any]]:
    """Each at the first frame that is still after it."""
    return [
        {"event": event["event"], "frame": frame, "time": round(frame / script.rate, 3), **event}
        for frame, (_, event) in enumerate(script)
        if event
    ]


def write_film(folder: Path, script: Script, cameras: int, size: int, board: Board) -> list[Path]:
    """Returns the files, of which the events are written last."""
    outputs = Outputs()
    events = outputs.claim(folder / "events.json", never)
    videos = [outputs.claim(folder / f"camera{index}.mp4", is_our_video) for index in range(cameras)]
    for index, video in enumerate(videos):
        camera = FilmCamera(script, index, size, board)
        with recording(video) as recorder:
            for frame, shot in enumerate(with_progress(list(script), "Rendering")):
                recorder.add(camera.shoot(shot.moment), frame / script.rate)
    lines = ",\n".join(map(json.dumps, true_events(script)))
    write_atomically(events, f"[\n{lines}\n]\n".encode())
    return [*videos, events]
