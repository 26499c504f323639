"""Synthetic wakes: a bluff body's vortex street under several control laws."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.core.flows.noise import remembering_noise
from attractory.core.timeline import Timeline

STEP = 0.3
EDDIES = 12

# Name, strength of the shedding, depth of the wake, its sideways slope, and the wavenumber.
CONTROLS = (
    ("unforced", 1.00, 0.70, 0.00, 1.30),
    ("unforced again", 1.00, 0.70, 0.00, 1.30),
    ("weak bleed", 0.94, 0.68, 0.00, 1.30),
    ("base bleed", 0.55, 0.52, 0.00, 1.20),
    ("boat tail", 0.35, 0.38, 0.00, 1.20),
    ("deflected up", 0.85, 0.74, 0.07, 1.35),
    ("deflected down", 0.85, 0.74, -0.07, 1.35),
)


@dataclass(frozen=True)
class Wake:
    """One run. `values` is the streamwise velocity, snapshots × cells, in float32."""

    name: str
    values: Floats
    timeline: Timeline
    drag: float
    lift: float


@dataclass(frozen=True)
class Wakes:
    """The runs and their grid: each cell's area, its point (x, y), and their C-order `shape`."""

    runs: tuple[Wake, ...]
    areas: Floats
    points: Floats
    shape: tuple[int, int]


def wakes(
    runs: int = 7, snapshots: int = 500, width: int = 17_000, seed: int = 0, *, noise: float = 0.003
) -> Wakes:
    """Noisy limit cycles about a mean flow of 1, some overlapping and some apart.

    The first two runs share an attractor and the third lies close to it. Runs past the seventh
    have random controls. `noise` is the deviation of each cell's own white noise.
    """
    areas, points, shape = wake_grid(width)
    made = (wake(number, snapshots, points, seed, noise=noise) for number in range(runs))
    return Wakes(tuple(made), areas, points, shape)


def wake_grid(width: int) -> tuple[Floats, Floats, tuple[int, int]]:
    """The areas, points and shape of `width` cells, finest near the body and the centre line."""
    if width < 1:
        raise InputError("bad_parameter", f"A wake needs at least one cell, not {width}.")
    across = max(n for n in range(1, int(np.sqrt(0.6 * width)) + 2) if width % n == 0)
    x = 1 + 15 * np.expm1(np.linspace(0, 1.2, width // across + 1)) / np.expm1(1.2)
    y = 4 * np.sinh(np.linspace(-1.5, 1.5, across + 1)) / np.sinh(1.5)
    centres = np.meshgrid((x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2)
    areas = np.outer(np.diff(y), np.diff(x))
    return areas.ravel(), np.stack(centres, axis=-1).reshape(-1, 2), (across, width // across)


def wake(
    number: int, snapshots: int, points: Floats, seed: int = 0, *, noise: float = 0.003
) -> Wake:
    """One run of `wakes`, for sets too large to hold at once."""
    random = np.random.default_rng([seed, number])
    if number < len(CONTROLS):
        name, strength, depth, slope, wavenumber = CONTROLS[number]
    else:
        name = f"control {number + 1}"
        low, high = (0.3, 0.35, -0.08, 1.15), (1.1, 0.8, 0.08, 1.45)
        strength, depth, slope, wavenumber = random.uniform(low, high).tolist()

    wander = remembering_noise(random, (snapshots, 2 + EDDIES), STEP, memory=4.0)
    speed = 0.85 * wavenumber * (1 + 0.04 * wander[:, 0])
    phase = random.uniform(0, 2 * np.pi) + STEP * np.cumsum(speed)
    swing = strength * (1 + 0.03 * wander[:, 1]) * np.exp(1j * phase)
    harmonics = swing[:, None] ** np.arange(1, 4)
    amplitudes = np.column_stack(
        [np.ones(snapshots), harmonics.real, harmonics.imag, 0.004 * wander[:, 2:]]
    )
    shapes = _shapes(points, depth, slope, wavenumber)
    values = random.random((snapshots, len(points)), np.float32)
    values -= 0.5
    values *= np.sqrt(12).item() * noise
    values += amplitudes.astype(np.float32) @ shapes.astype(np.float32)
    drag = 0.45 + 0.9 * depth + 0.25 * strength**2
    return Wake(name, values, Timeline.regular(snapshots, STEP, "s"), drag, 0.0 - 9 * slope)


def _shapes(points: Floats, depth: float, slope: float, wavenumber: float) -> Floats:
    """The mean flow, three harmonics' real and imaginary parts, and eddies that all runs share."""
    x, y = points.T
    across = (y - slope * x) / (0.7 + 0.05 * x)
    inside = np.exp(-(across**2) / 2)
    growth = np.tanh(x / 3) * np.exp(-x / 30)
    mean = 1 - depth * inside * np.exp(-x / 20)
    profiles = np.array([0.6 * across, 0.1 * (1 - across**2), 0.02 * across * (3 - across**2)])
    waves = profiles * inside * growth * np.exp(1j * wavenumber * np.outer([1, 2, 3], x))
    along, sideways, shift = np.random.default_rng(0).uniform(-3, 3, (3, EDDIES, 1))
    eddies = growth * np.exp(-(y**2) / 5) * np.cos(along * x + sideways * y + shift)
    return np.vstack([mean, waves.real, waves.imag, eddies])
