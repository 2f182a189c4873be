// The board in millimetres from the bull, as in dartlit/domain/board.py. It is for drawing: the server scores.

export const SECTORS = [20, 1, 18, 4, 13, 6, 10, 15, 2, 17, 3, 19, 7, 16, 8, 11, 14, 9, 12, 5];
export const SECTOR_DEGREES = 18;
const CALIBRATION_DEGREES = [-9, 171, 261, 81];

export const polar = (radius, degrees) => [
  radius * Math.sin((degrees * Math.PI) / 180),
  -radius * Math.cos((degrees * Math.PI) / 180),
];

export const calibrationMm = (radii) => CALIBRATION_DEGREES.map((degrees) => polar(radii.at(-1), degrees));

export const sectorAt = ([x, y]) => (Math.round((Math.atan2(x, -y) * 180) / Math.PI / SECTOR_DEGREES) + 20) % 20;

export function segmentAt(place, radii) {
  const ring = radii.findIndex((radius) => Math.hypot(...place) <= radius);
  return ["DB", "B", "#", "T#", "#", "D#"][ring]?.replace("#", SECTORS[sectorAt(place)]) ?? "0";
}

export const nameOf = (segment) => ({ DB: "Bull", B: "25", 0: "Miss" })[segment] ?? segment;

const cross = ([a, b, c], [d, e, f]) => [b * f - c * e, c * d - a * f, a * e - b * d];
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

/** A point's coordinates in the basis of the first three, up to scale. */
function inBasis(points, point) {
  const [a, b, c] = points.map((corner) => [...corner, 1]);
  return [cross(b, c), cross(c, a), cross(a, b)].map((row) => dot(row, [...point, 1]));
}

/** The homography that takes four points to four others, as a function of a point. */
function mapping(from, to) {
  const [fromScale, toScale] = [inBasis(from, from[3]), inBasis(to, to[3])];
  return (point) => {
    const weights = inBasis(from, point).map((weight, index) => (weight * toScale[index]) / fromScale[index]);
    return [0, 1].map((axis) => dot(weights, to.map((corner) => corner[axis])) / dot(weights, [1, 1, 1]));
  };
}

/** Between a picture's fractions and the board, through its lens if it has one, as in dartlit/domain/projection.py. */
export function projection({ calibration, radii, lens: { distortion = 0, middle = [0, 0], reach = [1, 1] } = {} }) {
  const strength = (point) => distortion * Math.hypot(...point.map((value, axis) => (value - middle[axis]) / reach[axis])) ** 2;
  const scaled = (point, share) => point.map((value, axis) => middle[axis] + (value - middle[axis]) * share);
  const straighten = (point) => scaled(point, 1 + strength(point));
  function bend(point) {
    let [cubed, share] = [Math.max(strength(point), -0.14), 1];
    for (let step = 0; step < 5; step++) share -= (share + cubed * share ** 3 - 1) / (1 + 3 * cubed * share ** 2);
    return scaled(point, share);
  }
  const corners = [calibration.map(straighten), calibrationMm(radii)];
  const [toBoard, toPicture] = [mapping(...corners), mapping(...corners.toReversed())];
  return { radii, toBoard: (point) => toBoard(straighten(point)), fromBoard: (place) => bend(toPicture(place)) };
}

/** The wires, as lists of points. */
export function wires(radii) {
  const rings = radii.map((radius) => Array.from({ length: 121 }, (_, step) => polar(radius, step * 3)));
  const spoke = (_, index) => radii.slice(1).map((radius) => polar(radius, (index - 0.5) * SECTOR_DEGREES));
  return [...rings, ...SECTORS.map(spoke)];
}
