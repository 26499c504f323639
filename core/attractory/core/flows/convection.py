"""A synthetic convection cell: a wandering roll, seen by three rings of eight thermometers."""

from dataclasses import dataclass

import numpy as np

from attractory.core.arrays import Bools, Floats
from attractory.core.flows.noise import relaxed, remembering_noise
from attractory.core.timeline import Timeline

ROTATING_DRIFT = 0.01222
RINGS = ("top", "middle", "bottom")
SENSORS_PER_RING = 8
RING_OFFSETS = np.array([0.01, 0.0, -0.01])
DOUBLE_ROLL_AMPLITUDES = np.array([0.5, 0.0, -0.5])
SUBSTEPS = 10


@dataclass(frozen=True)
class Convection:
    """The readings (rows × 24, ring by ring), and the truth behind them."""

    values: Floats
    timeline: Timeline
    columns: tuple[str, ...]
    angle: Floats
    double_roll: Bools


def convection(
    rows: int = 9_280,
    *,
    dt: float = 3.4,
    drift: float = ROTATING_DRIFT,
    diffusion: float = 9.74e-3,
    damping: float = 0.047,
    single_life: float = 270.0,
    double_life: float = 53.0,
    smoothing: float = 10.0,
    noise: float = 0.0028,
    seed: int = 0,
) -> Convection:
    """A roll whose angle obeys the Langevin model, and which splits in two at random times."""
    random = np.random.default_rng(seed)
    angle = langevin_angle(random, rows, dt, drift, diffusion, damping)
    doubling = _doubling(random, rows, dt, (single_life, double_life), smoothing)
    strength = 0.009 * (1 + 0.15 * remembering_noise(random, (rows,), dt, memory=50.0))
    amplitudes = strength[:, None] * (1 + doubling[:, None] * (DOUBLE_ROLL_AMPLITUDES - 1))
    azimuths = 2 * np.pi * np.arange(SENSORS_PER_RING) / SENSORS_PER_RING
    readings = amplitudes[:, :, None] * np.cos(azimuths - angle[:, None])[:, None, :]
    readings += RING_OFFSETS[:, None]
    readings += noise * remembering_noise(random, readings.shape, dt, memory=15.0)
    return Convection(
        values=readings.reshape(rows, -1),
        timeline=Timeline.regular(rows, dt, "s"),
        columns=tuple(f"{ring}_{n + 1}" for ring in RINGS for n in range(SENSORS_PER_RING)),
        angle=angle,
        double_roll=doubling > 0.5,
    )


def langevin_angle(
    random: np.random.Generator,
    rows: int,
    dt: float,
    drift: float,
    diffusion: float,
    damping: float,
) -> Floats:
    """θ′ = ω with dω = −γ (ω − ω₀) dt + γ √D dW, unwrapped, integrated in substeps."""
    step = dt / SUBSTEPS
    wander = remembering_noise(random, (rows * SUBSTEPS,), step, memory=1 / damping)
    speed = drift + np.sqrt(damping * diffusion / 2) * wander
    return np.asarray(random.uniform(0, 2 * np.pi) + step * np.cumsum(speed)[::SUBSTEPS])


def _doubling(
    random: np.random.Generator, rows: int, dt: float, lives: tuple[float, float], smoothing: float
) -> Floats:
    """0 in a single roll and 1 in a double roll, relaxing from one to the other."""
    starts_double = int(random.random() < lives[1] / sum(lives))
    cycles = int(2 * rows * dt / sum(lives)) + 50
    switches = np.cumsum(random.exponential(np.roll(lives, starts_double), (cycles, 2)))
    step = dt / SUBSTEPS
    state = (np.searchsorted(switches, step * np.arange(rows * SUBSTEPS)) + starts_double) % 2
    keep = np.exp(-step / smoothing) if smoothing else 0.0
    drive = (1 - keep) * state
    drive[0] = state[0]
    return relaxed(drive, keep)[::SUBSTEPS]
