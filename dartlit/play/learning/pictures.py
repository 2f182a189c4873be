"""The pictures of games: taking them, finding a visit's, and saying what they can teach."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Dart
from dartlit.errors import DartlitError
from dartlit.inference.follow.crops import Crop
from dartlit.media.encode import encode_image
from dartlit.media.photo import Photo
from dartlit.play.cameras.rig import Settled
from dartlit.play.games.records import Picture, points_of
from dartlit.play.games.referee import DEMO_GAME
from dartlit.play.games.store import Store
from dartlit.play.learning.photo_set import PhotoSet
from dartlit.play.learning.picture_labels import shows
from dartlit.play.learning.splits import Splits

# Kept in memory whatever becomes of their files, so that a tip can always be moved.
_RECENT = 48
# A dart can be in the pictures of a visit this far from its own: it may have been given to another player.
_VISITS_APART = 8


class Pictures:
    def __init__(self, photos: PhotoSet, store: Store) -> None:
        self._photos, self._store, self._splits = photos, store, Splits(store, self.crop_of)
        self._recent: dict[int, tuple[Picture, bytes]] = {}
        self._of_visit = defaultdict[tuple[int, int], list[int]](list)
        for picture in store.pictures.values():
            self._of_visit[picture.game, picture.visit].append(picture.id)

    def add(self, game: Game, settled: Settled, darts: tuple[int, ...], asked_for: bool = False) -> None:
        """Of the visit that is being thrown. `darts` are those that the cameras saw arrive."""
        visit, moment = len(game.visits) - 1, self._store.new_id()
        # The demo's board is not the user's.
        keeps = game.id != DEMO_GAME and self._store.settings.keep_pictures and len(darts) == settled.throws
        split = self._splits.choose(game, darts, settled.crops) if keeps and settled.crops else None
        for camera, image, projection in settled.crops:
            points, jpeg = points_of(projection.calibration), encode_image(image)
            picture = Picture(
                *(self._store.new_id(), moment, game.id, visit, camera, points, darts, split or "train"),
                asked_for=asked_for,
                board=projection.board,
                lens=projection.lens,
                may_hold_other_darts=settled.may_hold_other_darts,
            )
            # The database may have been restored from a copy that is older than the pictures.
            while (self._photos.folder / picture.path).exists():
                picture = replace(picture, id=self._store.new_id())
            self._recent = dict([*self._recent.items(), (picture.id, (picture, jpeg))][-_RECENT:])
            self._of_visit[game.id, visit].append(picture.id)
            if split:
                self._photos.save(picture, jpeg)
                self._splits.add(picture)

    def get(self, number: int) -> Picture | None:
        if number in self._recent:
            return self._store.pictures.get(number, self._recent[number][0])
        picture = self._store.pictures.get(number)
        return None if picture is None or picture.is_missing else picture

    def of_visit(self, game: Game, visit: int) -> list[Picture]:
        """In the order in which they were taken, with other visits' that first showed a dart of this one."""
        darts = {dart.id for held in game.visits[visit : visit + 1] for dart in held.darts}
        near = filter(None, map(self.get, self._near(game, [visit])))
        return [picture for picture in near if picture.visit == visit or darts & set(picture.darts[-1:])]

    def jpeg(self, number: int) -> bytes | None:
        if number in self._recent:
            return self._recent[number][1]
        with suppress(KeyError, OSError):
            return (self._photos.folder / self._store.pictures[number].path).read_bytes()
        return None

    def crop_of(self, picture: Picture) -> Crop | None:
        with suppress(DartlitError):
            if jpeg := self.jpeg(picture.id):
                return Crop(picture.camera, Photo(jpeg).pixels, picture.projection(self._photos.board))
        return None

    def relabel(self, game: Game, visits: Iterable[int]) -> None:
        self._photos.stale.update(
            number for number in self._near(game, visits) if number in self._store.pictures
        )

    def amend(self, picture: Picture) -> None:
        if picture.id in self._recent:
            self._recent[picture.id] = picture, self._recent[picture.id][1]
        if picture.id in self._store.pictures:
            self._photos.put(picture)

    def forget_recent(self) -> None:
        self._recent = {}

    def why_not_learnt(self, game: Game, visit: int, dart: Dart) -> str | None:
        """Why a correction of `dart` teaches the model nothing. Without a camera, nobody expects it to."""
        pictures = self.of_visit(game, visit)
        if game.id == DEMO_GAME or not (dart.seen or (pictures and not dart.bounced)):
            return None
        if not self._store.settings.keep_pictures:
            return "Keeping pictures is turned off."
        kept = [picture for picture in pictures if picture.id in self._store.pictures]
        showing = [picture for picture in kept if shows(picture, dart)]
        labelled = [picture for picture in showing if picture.id in self._photos.rows]
        if any(not picture.is_edited and picture.id not in self._photos.stale for picture in labelled):
            return None
        if self._photos.problem or not (showing if dart.seen or dart.placed else kept):
            return self._photos.problem or "No picture of it was kept."
        if any(picture.is_edited for picture in showing):
            return "Its row in labels.json was edited by hand, and stays as it is."
        if any(picture.may_hold_other_darts for picture in showing):
            return "Other darts may be in its picture. It is kept if the takeout shows that there were none."
        if any(not (other.board_mm or other.bounced) for other in game.visits[visit].darts):
            return "A dart of this visit has no place. Tap that dart, and then its tip in the picture."
        return "It is not known which darts its picture shows."

    def _near(self, game: Game, visits: Iterable[int]) -> list[int]:
        near = {visit + step for visit in visits for step in range(-_VISITS_APART, _VISITS_APART + 1)}
        return sorted(number for visit in near for number in self._of_visit.get((game.id, visit), ()))
