"""A drawing as an MNIST image: fitted into 20×20 pixels, with its centre of mass in the middle of 28×28."""

import numpy as np

BOX, SIDE = 20, 28
PEN_RADIUS = 1.2


def as_digit(strokes: list[list[tuple[float, float]]]) -> np.ndarray:
    """Each stroke is one or more points (x, y), in any units. Pixels are from 0 to 255."""
    starts = np.array([point for stroke in strokes for point in stroke])
    ends = np.array([point for stroke in strokes for point in (*stroke[1:], stroke[-1])])
    low, high = starts.min(axis=0), starts.max(axis=0)
    scale = (BOX - 2 * PEN_RADIUS) / max(*(high - low), 1e-6)
    middle = (SIDE - 1) / 2
    starts, ends = ((points - (low + high) / 2) * scale + middle for points in (starts, ends))
    ink = _ink(starts, ends)
    shift = SIDE / 2 - np.array([ink.sum(axis=axis) @ np.arange(SIDE) for axis in (0, 1)]) / ink.sum()
    return np.asarray(255 * _ink(starts + shift, ends + shift))


def _ink(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A pixel is as dark as it is near to the nearest segment."""
    pixels = np.stack(np.meshgrid(np.arange(SIDE), np.arange(SIDE)), axis=-1)[:, :, None]
    along, offsets = ends - starts, pixels - starts
    share = np.clip((offsets * along).sum(axis=-1) / np.maximum((along**2).sum(axis=-1), 1e-12), 0, 1)
    distance = np.linalg.norm(offsets - share[..., None] * along, axis=-1).min(axis=-1)
    darkness: np.ndarray = np.clip(PEN_RADIUS + 0.5 - distance, 0, 1)
    return darkness
