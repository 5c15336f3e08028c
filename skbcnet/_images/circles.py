"""What lies in and around circles on an image, in units of each circle's radius.

Circles are rows of (row, column, radius). Each measure is an array (circles, values),
whose values go outwards by ring, or upwards by rank among the directions.
"""

import cv2
import numpy as np

from skbcnet._images.fields import Fields
from skbcnet._images.filters import blur

Measures = dict[str, np.ndarray]

_N_RAYS = 24
_OUTWARD = np.exp(2j * np.pi * (np.arange(_N_RAYS) + 0.5) / _N_RAYS).astype("c8")
_RANKS = (1, 6, 12, 18, 22)  # of the rays: nearly least, quartiles, nearly most
_LEVEL_LIMITS = (10, 25)  # a radius above each is sampled on a grid twice as coarse

# Directions are sampled on ten hoops, and each two of them make a ring.
_HOOPS = np.array([0.25, 0.5, 0.75, 1, 1.25, 1.55, 1.9, 2.3, 2.8, 3.4], np.float32)
_RIM_HOOPS, _HALO_HOOPS = slice(2, 5), slice(3, 8)

# Greys are sampled along each ray at every tenth of the radius.
_TENTHS = np.arange(25, dtype=np.float32) / 10
_CORE, _SURROUNDINGS = slice(0, 7), slice(12, 19)
_NEAREST_EDGE, _FARTHEST_EDGE = 5, 18
_ACROSS_EDGE = np.arange(-6, 7, 1.5, dtype=np.float32)  # in pixels


def describe_circles(fields: Fields, circles: np.ndarray) -> Measures:
    """Measure the directions of the tissue, and the outline of what is bright."""
    return _directions(fields, circles) | _outline(fields, circles)


def _directions(fields: Fields, circles: np.ndarray) -> Measures:
    samples = _on_hoops(fields, circles)
    inside = samples["inside"][0]
    weights = inside + 1e-3
    weights /= np.repeat(_pairs(weights.sum(axis=2)), 2, axis=1)[..., None]

    def by_ring(values: np.ndarray) -> np.ndarray:
        return _pairs(np.einsum("chr,chr->ch", values, weights))

    def outward(name: str, turns: int) -> np.ndarray:
        cos, sin = samples[name]
        return cos * (_OUTWARD**turns).real + sin * (_OUTWARD**turns).imag

    def by_ray(values: np.ndarray, hoops: slice) -> np.ndarray:
        return _ranked(_widened((values[:, hoops] * inside[:, hoops]).mean(axis=1)))

    def parallel(name: str) -> np.ndarray:
        """How far a map points one way throughout, inside the circle and around it."""
        strength = np.hypot(*map(by_ring, samples[name]))
        return np.c_[strength[:, :2].mean(axis=1), strength[:, 2:].mean(axis=1)]

    grain, weave = outward("grain_fine", 2), outward("weave_fine", 4)
    circling = ((weave + 2 * grain) * inside)[:, _RIM_HOOPS].max(axis=1)
    measures = {
        "inside": _pairs(inside.mean(axis=2)) / 2,
        "convergence_coarse": -by_ring(outward("uphill_coarse", 1)),
        "grain_circling": by_ring(grain),
        "grain_weave": by_ring(weave),
        "grain_coherence": by_ring(samples["coherence_fine"][0]),
        "grain_doming": by_ring(samples["doming_fine"][0]),
        "grain_radiating_rays": by_ray(weave - 2 * grain, _HALO_HOOPS),
        "grain_circling_rays": _ranked(_widened(circling)),
    }
    for scale in ("fine", "middle"):
        uphill, spokes = -outward(f"uphill_{scale}", 1), outward(f"line_{scale}", 2)
        measures |= {
            f"convergence_{scale}": by_ring(uphill),
            f"convergence_{scale}_rays": by_ray(uphill, _RIM_HOOPS),
            f"roundness_{scale}": by_ring(outward(f"edge_{scale}", 2)),
            f"spicules_{scale}": by_ring(spokes),
            f"spicules_{scale}_rays": by_ray(spokes, _HALO_HOOPS),
            f"steepness_{scale}": by_ring(samples[f"steepness_{scale}"][0]),
            f"streakiness_{scale}": by_ring(samples[f"streakiness_{scale}"][0]),
            f"parallel_{scale}": np.hstack(
                [parallel(f"{name}_{scale}") for name in ("uphill", "edge", "line")]
            ),
        }
    return measures


def _outline(fields: Fields, circles: np.ndarray) -> Measures:
    greys = _on_rays(fields, circles)  # (circles, tenths, rays)
    # The tissue's usual change in grey over four pixels, by which contrast is judged.
    unit = np.float32(4 * fields.usual_slope[2])
    # Shading across the whole neighbourhood is no part of a lesion.
    around = slice(12, 22)
    tilt = 2 * (greys[:, around] * _OUTWARD).mean(axis=(1, 2)) / _TENTHS[around].mean()
    core = greys[:, _CORE].mean(axis=(1, 2))[:, None]
    profile = greys.mean(axis=2)
    greys -= _TENTHS[:, None] * (tilt[:, None] * _OUTWARD.conj()).real[:, None]
    contrast = core - greys[:, _SURROUNDINGS].mean(axis=1)
    own = np.abs(contrast.mean(axis=1, keepdims=True)) + unit / 5

    def log_of(spread: np.ndarray) -> np.ndarray:
        return np.log(spread / own + 0.02)

    # On each ray, the edge is where the grey falls most within two tenths.
    before = slice(_NEAREST_EDGE - 1, _FARTHEST_EDGE)
    falls = _widened(greys[:, :-2] - greys[:, 2:])[:, before]
    edge, fall = falls.argmax(axis=1) + _NEAREST_EDGE, _ranked(falls.max(axis=1))
    at_edge = np.take_along_axis(greys, edge[:, None] + np.arange(-4, 7, 2)[:, None], 1)
    outer = profile[:, _SURROUNDINGS].mean(axis=1, keepdims=True)
    return {
        "contrast_rings": np.arcsinh((core - profile[:, [3, 9, 14, 19, 24]]) / unit),
        "contrast_rays": np.arcsinh(_ranked(contrast) / unit),
        "contrast_evenness": np.arcsinh(_ranked(contrast) / own),
        "contrast_dips": np.arcsinh(
            _ranked(core - greys[:, 6:].min(axis=1), (0, 2, 6, 12)) / unit
        ),
        "contrast_clear": np.mean(
            greys[:, 1:8].min(axis=1) > greys[:, 12:20].max(axis=1), 1, keepdims=True
        ),
        "shape_tilt": log_of(np.abs(tilt)[:, None]),
        "shape_profile": np.arcsinh(
            (profile[:, [0, 3, 5, 7, 9, 11, 13, 16, 20, 24]] - outer) / own
        ),
        "shape_unevenness": log_of(greys[:, [3, 6, 9, 12, 16, 22]].std(axis=2)),
        "shape_lobes": log_of(_harmonics(greys[:, 7:14].mean(axis=1))[:, 1:5]),
        "margin_fall": np.arcsinh(3 * fall / unit),
        "margin_share": np.arcsinh(fall / own),
        "margin_course": np.c_[
            _harmonics(edge)[:, :4],
            edge.std(axis=1),
            np.abs(edge - np.roll(edge, 1, axis=1)).mean(axis=1),
        ],
        "margin_profile": np.arcsinh(-3 * np.diff(at_edge.mean(axis=2)) / own),
        "margin_unevenness": log_of(at_edge[:, [1, 2, 4]].std(axis=2)),
        "margin_sharpness": _sharpness(fields, circles, edge),
    }


def _sharpness(fields: Fields, circles: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """The fall across the outline at full resolution, whatever the circle's size."""
    steady = np.sort([np.roll(edge, shift, axis=1) for shift in (-1, 0, 1)], axis=0)[1]
    reach = (circles[:, 2:] * _TENTHS[steady])[:, None] + _ACROSS_EDGE[:, None]
    greys = _interpolated(fields.pyramid[0], _points(circles, reach))
    falls = (greys[:, :-2] - greys[:, 2:]) / (3 * fields.usual_slope[0])
    steepest = falls.max(axis=1)
    abrupt = _ranked(steepest - falls.mean(axis=1), (6, 18))
    return np.arcsinh(np.c_[_ranked(steepest), abrupt, falls.mean(axis=2)[:, ::3]])


def _on_hoops(fields: Fields, circles: np.ndarray) -> dict[str, np.ndarray]:
    """Each map as (channels, circles, hoops, rays)."""
    points = _points(circles, circles[:, 2, None, None] * _HOOPS[:, None])
    levels = 1 + np.searchsorted(_LEVEL_LIMITS, circles[:, 2])
    samples = np.empty((fields.stacks[1].shape[2], *points.shape), np.float32)
    for level in np.unique(levels):
        stack, chosen = fields.stacks[level], levels == level
        height, width, n_channels = stack.shape
        cells = np.rint(points[chosen] / np.float32(2**level))
        rows, columns = cells.imag.clip(0, height - 1), cells.real.clip(0, width - 1)
        flat = (rows * width + columns).astype(np.intp)
        found = stack.reshape(-1, n_channels).take(flat, axis=0)
        on_image = (rows == cells.imag) & (columns == cells.real)
        found[..., fields.channels["inside"].start] *= on_image
        samples[:, chosen] = np.moveaxis(found, 3, 0)
    return {name: samples[channels] for name, channels in fields.channels.items()}


def _on_rays(fields: Fields, circles: np.ndarray) -> np.ndarray:
    points = _points(circles, circles[:, 2, None, None] * _TENTHS[:, None])
    levels = np.searchsorted(_LEVEL_LIMITS, circles[:, 2])
    greys = np.empty(points.shape, np.float32)
    for level in np.unique(levels).tolist():
        chosen, image = levels == level, blur(fields.pyramid[level], 0.7)
        greys[chosen] = _interpolated(image, points[chosen] / 2**level)
    return greys


def _points(circles: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Column + i row, as (circles, distances, rays)."""
    centres = (circles[:, 1] + 1j * circles[:, 0]).astype(np.complex64)
    return centres[:, None, None] + distances * _OUTWARD


def _interpolated(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = (part.reshape(len(points), -1).copy() for part in (points.real, points.imag))
    values = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(points.shape)


def _pairs(hoops: np.ndarray) -> np.ndarray:
    return hoops[:, ::2] + hoops[:, 1::2]


def _widened(rays: np.ndarray) -> np.ndarray:
    """The mean of each ray and its two neighbours."""
    return (np.roll(rays, 1, axis=-1) + rays + np.roll(rays, -1, axis=-1)) / 3


def _ranked(rays: np.ndarray, ranks: tuple[int, ...] = _RANKS) -> np.ndarray:
    """Ranks forget the direction, so a turned lesion measures the same."""
    return np.sort(rays, axis=-1)[..., ranks]


def _harmonics(rays: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(rays, axis=1)) / _N_RAYS
