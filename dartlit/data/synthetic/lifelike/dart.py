"""A dart in three dimensions: a turned body and four vanes."""

import cv2
import numpy as np

from dartlit.data.synthetic.lifelike.dart_style import POINT_PARTS, PRINT_SIDE, DartStyle
from dartlit.data.synthetic.lifelike.mirror import Mirror
from dartlit.data.synthetic.lifelike.paint import SUBPIXEL_BITS, fixed_point
from dartlit.data.synthetic.lifelike.sprite import Sprite
from dartlit.data.synthetic.lifelike.view import View
from dartlit.domain.arrays import Floats, Pixels

_SUPERSAMPLING = 2
_FACETS = 10
_MARGIN_PX = 4


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors**2).sum(axis=-1, keepdims=True)))


class Dart:
    def __init__(self, style: DartStyle, tip_mm: Floats, lean: Floats, rng: np.random.Generator) -> None:
        """`lean` is how far the tail moves in x and y for each millimetre that it stands out."""
        self._style = style
        self._axis = _unit(np.append(lean, -1))
        first = _unit(np.array([1, 0, lean[0]]))
        sides = np.array([first, np.cross(self._axis, first)])
        spin = rng.uniform(0, 2 * np.pi)

        # A point sinks to any depth, and at times up to the barrel.
        showing = style.point_mm * rng.triangular(0.08, 0.72, 1)
        self.tip = np.append(tip_mm, 0)
        along = showing + style.profile[:, 0]
        along[:POINT_PARTS] = showing * (1 + style.profile[:POINT_PARTS, 0])
        turns = spin + np.arange(_FACETS + 1) * 2 * np.pi / _FACETS
        self._outward = np.column_stack([np.cos(turns), np.sin(turns)]) @ sides
        centres = self.tip + along[:, None] * self._axis
        self._rings = centres[:, None] + style.profile[:, 1, None, None] * self._outward
        self.joints = np.vstack(
            [centres[[0, POINT_PARTS, -5]], self.tip + (style.vane[-1, 0] + showing) * self._axis]
        )
        self._tapers = np.diff(style.profile[:, 1]) / np.diff(along)

        # Used flights are bent out of square.
        turns = spin + np.arange(4) * np.pi / 2 + rng.normal(0, rng.uniform(0, 0.25), 4)
        self._spans = np.column_stack([np.cos(turns), np.sin(turns)]) @ sides
        spine = self.tip + (style.vane[:, :1] + showing) * self._axis
        self._vanes = spine + style.vane[:, 1:] * self._spans[:, None]
        # They curl and twist too, so that from behind they are not four straight lines.
        width, length = style.vane[:, 1] / 18, (style.vane[:, 0] - style.vane[0, 0]) / 40
        curl, twist = rng.normal(0, rng.uniform(0.6, 2), (2, 4, 1))
        self._vane_normals = normals = np.column_stack([-np.sin(turns), np.cos(turns)]) @ sides
        self._vanes += (width * (curl * width + twist * length))[..., None] * normals[:, None]
        # Moulded flights are thick, and one that is near the lens is out of focus.
        self._edge_px = int(rng.choice([1, 2, 3, 4], p=(0.25, 0.4, 0.23, 0.12)))
        self._edge_sheen = rng.uniform(0.55, 1.2, 4)
        self._sheen = rng.uniform(0.75, 1.2, 4)
        self._foil = rng.uniform(0, 0.9)
        # The cosine to the eye up to which a vane's edge shows.
        self._edge_shows = rng.uniform(0.15, 1.1)

    def cast_shadow(self, shadows: Pixels, lamp: View, depth: int) -> None:
        rings = fixed_point(lamp.project(self._rings[[0, POINT_PARTS, POINT_PARTS + 3, -5, -2]]))
        hulls = [cv2.convexHull(rings[start : start + 2].reshape(-1, 2)) for start in range(4)]
        for outline in (*hulls, *fixed_point(lamp.project(self._vanes))):
            cv2.fillConvexPoly(shadows, outline, (255 - depth,), cv2.LINE_8, SUBPIXEL_BITS)

    def sprite(self, view: View, lamp_mm: Floats, mirror: Mirror, size: int) -> Sprite:
        rings, vanes = view.project(self._rings), view.project(self._vanes)
        points = np.vstack([rings.reshape(-1, 2), vanes.reshape(-1, 2)])
        low = np.clip(points.min(axis=0) - _MARGIN_PX, 0, size - 1).astype(int)
        width, height = (
            np.clip(points.max(axis=0) + _MARGIN_PX + 1, low + 1, size).astype(int) - low
        ).tolist()
        canvas = np.zeros((height * _SUPERSAMPLING, width * _SUPERSAMPLING, 4), np.uint8)
        rings, vanes = ((part - low + 0.5) * _SUPERSAMPLING - 0.5 for part in (rings, vanes))
        to_eye, to_lamp = _unit(view.eye_mm - self.tip), _unit(lamp_mm - self.tip)
        self._draw_body(canvas, rings, to_eye, to_lamp, mirror)
        lights, sheens = self._light_vanes(to_eye, to_lamp, mirror)
        for index in np.argsort(self._spans @ to_eye):
            self._draw_vane(canvas, vanes[index], lights[index], sheens[index])
            # Seen from behind, the edges are all that there is of a flight.
            if abs(self._vane_normals[index] @ to_eye) < self._edge_shows:
                edge = [*(self._edge_sheen[index] * np.array(self._style.vane_edge)), 255]
                corners = fixed_point(vanes[index])
                cv2.polylines(canvas, [corners], False, edge, self._edge_px, cv2.LINE_8, SUBPIXEL_BITS)
        return Sprite(cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA), *low.tolist())

    def _draw_body(
        self, canvas: Pixels, rings: Floats, to_eye: Floats, to_lamp: Floats, mirror: Mirror
    ) -> None:
        normals = _unit(
            (self._outward[1:] + self._outward[:-1]) / 2 - self._tapers[:, None, None] * self._axis
        )
        facing, gloss = normals @ to_eye, self._style.gloss[:, None]
        light = 0.6 + 0.45 * (normals @ to_lamp) + 0.15 * facing
        # Polished metal also mirrors the room, in bands.
        light *= 1 + 0.35 * gloss * np.cos(5 * normals[..., 1] + 3 * normals[..., 0] + 20 * self._sheen[0])
        glint = 130 * gloss * np.maximum(normals @ _unit(to_eye + to_lamp), 0) ** 10
        colours = np.full((*light.shape, 4), 255.0)
        own = self._style.colours[:, None]
        # At a grazing angle, metal mirrors more, and loses its own tint.
        grazing = (1 - facing.clip(0, 1)[..., None]) ** 2
        tint = own / own.max(axis=2, keepdims=True).clip(1)
        mirrored = mirror.seen_in((self._rings[:-1, :-1] + self._rings[1:, 1:]) / 2, normals, to_eye)
        mirrored *= 0.85 * (tint + grazing * (1 - tint))
        share = self._style.polish[:, None, None] * (0.5 + 0.5 * grazing)
        colours[..., :3] = (1 - share) * own * light[..., None] + share * mirrored + glint[..., None]
        corners = fixed_point(rings)
        quads = np.stack([corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]], axis=2)
        # From the tip to the tail is from far to near.
        seen = facing > -0.2
        for quad, colour in zip(quads[seen], colours[seen].tolist(), strict=True):
            cv2.fillConvexPoly(canvas, quad, colour, cv2.LINE_8, SUBPIXEL_BITS)

    def _light_vanes(self, to_eye: Floats, to_lamp: Floats, mirror: Mirror) -> tuple[Floats, Floats]:
        """For each vane, the gain on its print, and the colour that its foil adds."""
        normals = self._vane_normals * np.sign(self._vane_normals @ to_eye)[:, None]
        share = self._foil * (1 - normals @ to_eye) ** 4
        lights = (1 - share) * self._sheen * (0.72 + 0.35 * (normals @ to_lamp))
        return lights, share[:, None] * mirror.seen_in(self._vanes.mean(axis=1), normals, to_eye)

    def _draw_vane(self, canvas: Pixels, outline: Floats, light: float, sheen: Floats) -> None:
        style = self._style
        left, top = np.maximum(outline.min(axis=0) - 2, 0).astype(int)
        right, bottom = np.maximum(outline.max(axis=0) + 3, 0).astype(int)
        part = canvas[top:bottom, left:right]
        if not part.size:
            return
        outline = outline - (left, top)
        lit = cv2.transform(style.vane_print, np.column_stack([light * np.eye(3), sheen]))
        ink = cv2.cvtColor(lit, cv2.COLOR_RGB2RGBA)
        ink = cv2.convertScaleAbs(ink, alpha=style.vane_opacity)
        texels = (style.vane - style.vane[0]) * PRINT_SIDE / np.ptp(style.vane[:, 0])
        to_part = cv2.getAffineTransform(
            *(points[[0, 3, -1]].astype(np.float32) for points in (texels, outline))
        )
        printed = cv2.warpAffine(
            ink, to_part, part.shape[1::-1], flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
        )
        mask = np.zeros(part.shape[:2], np.uint8)
        cv2.fillPoly(mask, [fixed_point(outline)], (1,), cv2.LINE_8, SUBPIXEL_BITS)
        cv2.copyTo(printed, mask, part)
