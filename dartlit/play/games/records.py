"""What a home keeps beside its games."""

from dataclasses import dataclass

STARTER_NAME = "starter"


@dataclass(frozen=True)
class Picture:
    """One camera's crop of the board. Its label follows from the game, so corrections and undo reach it."""

    id: int
    moment: int  # shared by the cameras' pictures of one instant, and growing with time
    game: int
    visit: int
    camera: int
    calibration: tuple[tuple[float, float], ...]
    darts: tuple[int, ...]  # those that the cameras had seen arrive
    # The same for a whole visit and for good, so that no model is judged on what another was trained on.
    validates: bool
    asked_for: bool = False  # by a person, to place a missed dart on
    file_bytes: int = 0

    @property
    def folder(self) -> str:
        return f"game-{self.game}/visit-{self.visit + 1}"

    @property
    def name(self) -> str:
        return f"{self.id}.jpg"


@dataclass(frozen=True)
class Trial:
    """A fine-tuned model against the one that was in use, on pictures that neither was trained on."""

    name: str
    made: str  # ISO 8601
    against: str
    trained_on: int
    validated_on: int
    old_pcs: float
    new_pcs: float


@dataclass(frozen=True)
class Settings:
    cameras: tuple[str, ...] = ()
    # Cameras by id, with the direction of their 20.
    twenties: tuple[tuple[str, float], ...] = ()
    keep_pictures: bool = True
    most_megabytes: int = 500
    model: str = STARTER_NAME
    trials: tuple[Trial, ...] = ()
    last_id: int = 0
    pictured_visits: int = 0
