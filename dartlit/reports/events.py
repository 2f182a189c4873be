"""Reads a run's TensorBoard events back."""

import io

from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


class RunEvents:
    def __init__(self, folder: str) -> None:
        self._events = EventAccumulator(folder, size_guidance={"scalars": 0}).Reload()

    def curve(self, tag: str) -> dict[int, float]:
        """The value at each step, and none where the run did not log the tag."""
        events = self._events.Scalars(tag) if tag in self._events.Tags()["scalars"] else []
        return {event.step: round(event.value, 3) for event in events}

    def last_picture(self, tag: str) -> Image.Image:
        return Image.open(io.BytesIO(self._events.Images(tag)[-1].encoded_image_string))
