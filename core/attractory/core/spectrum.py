"""Clear peaks of a record's power spectrum, as an independent check on any rotation."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from attractory.core.arrays import Floats
from attractory.core.threads import blocks, in_parallel
from attractory.core.timeline import Timeline, as_series
from attractory.core.transition.boxes import sample_rows

DIRECTIONS = 6
SAMPLE_CELLS, BLOCK_CELLS = 2**20, 2**16
LEAST_CYCLES = 4
LEAST_SHARE = 0.1
LEAST_CONTRAST = 5.0
FALSE_ALARM = 1e-5
BAND = 1.2
NARROW = 0.8


@dataclass(frozen=True)
class Peak:
    """The true frequency lies within about `half_width` of `angular_frequency`.

    `share` is the part of the variance that stands above the background there.
    """

    angular_frequency: float
    half_width: float
    share: float

    @property
    def blur(self) -> float:
        """The half width as a share of the frequency."""
        return self.half_width / self.angular_frequency


def spectral_peaks(values: ArrayLike, timeline: Timeline | None = None) -> tuple[Peak, ...]:
    """Every peak with a tenth of the variance that stands above the spectrum on both its sides.

    The strongest comes first, unless it is a harmonic of another with a quarter of its power.
    """
    rows, timeline = as_series(values, timeline)
    power, length, windows = _power(rows, timeline)
    per_bin = 2 * np.pi / (length * timeline.dt)
    peaks: list[Peak] = []
    for centre in _strong_bands(power):
        if found := _peak_near(centre, power, windows):
            peak = Peak(found[0] * per_bin, found[1] * per_bin, found[2])
            if not any(_overlap(peak, other) for other in peaks):
                peaks.append(peak)
    peaks.sort(key=lambda peak: -peak.share)
    for peak in peaks[1:]:
        if 4 * peak.share > peaks[0].share and any(is_harmonic(peaks[0], peak, n) for n in (2, 3)):
            return (peak, *(other for other in peaks if other is not peak))
    return tuple(peaks)


def is_harmonic(peak: Peak, base: Peak, order: int) -> bool:
    gap = abs(peak.angular_frequency - order * base.angular_frequency)
    return gap <= max(peak.half_width, base.half_width)


def fundamentals(peaks: tuple[Peak, ...]) -> list[Peak]:
    """The peaks that are no harmonic of an earlier one."""
    return [
        peak
        for place, peak in enumerate(peaks)
        if not any(is_harmonic(peak, base, n) for base in peaks[:place] for n in range(2, 7))
    ]


def _overlap(one: Peak, other: Peak) -> bool:
    gap = abs(one.angular_frequency - other.angular_frequency)
    return gap <= one.half_width + other.half_width


def _power(rows: Floats, timeline: Timeline) -> tuple[Floats, int, int]:
    """Each frequency's share of the variance, the windows' length, and how many there were.

    Windows are as long as the segments that hold half of the rows allow.
    """
    spans = timeline.spans()
    lengths = np.sort(spans[:, 1] - spans[:, 0])
    median = lengths[np.searchsorted(np.cumsum(lengths), lengths.sum() / 2)]
    length = scipy.fft.prev_fast_len(int(median), real=True)
    counts = (spans[:, 1] - spans[:, 0]) // length
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    starts = np.repeat(spans[:, 1], counts) - length * (within + 1)
    signals, kept = _leading_signals(rows, timeline)
    taper = np.sin(np.pi * (np.arange(length, dtype=np.float32) + 0.5) / length) ** 2

    def powers(some: slice) -> Floats:
        windows = np.lib.stride_tricks.sliding_window_view(signals[some], length, 1)[:, starts]
        windows -= windows.mean(axis=2, keepdims=True)
        windows *= taper
        return np.asarray(np.square(np.abs(scipy.fft.rfft(windows))).sum(axis=1))

    parts = in_parallel(powers, blocks(len(signals), max(BLOCK_CELLS // len(rows), 1)))
    power = np.vstack(parts).sum(axis=0, dtype=float)
    return power * kept / (power.sum() or 1.0), length, len(starts)


def _leading_signals(rows: Floats, timeline: Timeline) -> tuple[Floats, float]:
    """The rows along their few widest directions (directions × rows), and the variance kept."""
    width = rows.shape[1]
    chosen = sample_rows(timeline, min(max(SAMPLE_CELLS // width, 64), 4096))
    sample = np.asfortranarray(rows[chosen], np.float64)
    mean = sample.mean(axis=0)
    sample -= mean
    spread = np.abs(sample).max() or 1.0
    sample /= spread
    basis = np.eye(width, min(width, DIRECTIONS))
    if width > DIRECTIONS:
        basis = np.random.default_rng(0).standard_normal(basis.shape)
        for _ in range(3):
            basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    signals, onto = np.empty((basis.shape[1], len(rows)), np.float32), basis.T / spread
    with np.errstate(invalid="ignore", over="ignore"):
        for block in blocks(len(rows), max(BLOCK_CELLS // width, 16)):
            signals[:, block] = onto @ rows[block].T - (onto @ mean)[:, None]
    return signals, float(np.square(sample @ basis).sum() / (np.square(sample).sum() or 1.0))


def _strong_bands(power: Floats) -> list[float]:
    """Centres, in bins, of the bands of ±20% that hold more power than their neighbours."""
    if len(power) <= LEAST_CYCLES + 1:
        return []
    steps = int(np.log(len(power) / LEAST_CYCLES) / np.log(1.05)) + 2
    centres = LEAST_CYCLES * ((len(power) - 1) / LEAST_CYCLES) ** (np.arange(steps) / (steps - 1))
    edges, below = np.arange(len(power)) + 0.5, np.cumsum(power)
    held = np.interp(centres * BAND, edges, below) - np.interp(centres / BAND, edges, below)
    found: list[float] = []
    while held[best := held.argmax()] >= LEAST_SHARE:
        found.append(float(centres[best]))
        held[np.abs(np.log(centres / centres[best])) <= np.log(BAND)] = 0
    return found


def _peak_near(centre: float, power: Floats, windows: int) -> tuple[float, float, float] | None:
    """The position and half width in bins, and the share, of a peak in this band if it is clear.

    Red noise falls with frequency and so never stands above its lower flank. Under a Hann taper
    each bin of each window carries about one degree of freedom.
    """
    first, end = round(centre / BAND), min(round(centre * BAND) + 1, len(power))
    below = np.concatenate([[0.0], np.cumsum(power[first:end])])
    widths = 2 ** np.arange(int(np.log2(end - first)) + 1)
    sums = [below[width:] - below[:-width] for width in widths]
    best = int(np.argmax([held.max() / np.sqrt(w) for held, w in zip(sums, widths, strict=True)]))
    width, height = int(widths[best]), sums[best].max() / widths[best]
    top = first + sums[best].argmax() + (width - 1) / 2
    flanks = [
        power[max(round(0.25 * top), 1) : round(0.7 * top)],
        power[round(1.4 * top) : round(2.5 * top)],
    ]
    flanks = [flank for flank in flanks if flank.size]
    median_over_mean = scipy.special.gammaincinv(windows, 0.5) / windows
    background = float(max(np.median(flank) for flank in flanks) / median_over_mean)
    freedom = windows * (width + 1), windows * sum(flank.size for flank in flanks)
    chance = scipy.special.fdtri(*freedom, 1 - FALSE_ALARM * width / (end - first))
    if not height > max(LEAST_CONTRAST, chance) * background:
        return None
    reach = max(width, 2)
    bins = np.arange(max(round(top - reach), 1), min(round(top + reach) + 1, len(power)))
    excess = np.maximum(power[bins] - background, 0)
    share = max(excess.sum(), below[-1] - background * (end - first))
    if share < LEAST_SHARE:
        return None
    if excess.sum() < NARROW * share:
        return *_broad_line(power, centre, background), float(share)
    return float(bins @ excess / excess.sum()), max(width, 2) / 2, float(share)


def _broad_line(power: Floats, centre: float, background: float) -> tuple[float, float]:
    """The median and half the interquartile range of a line that shows as a thicket of spikes."""
    first = max(round(0.4 * centre), 1)
    below = np.maximum.accumulate(np.cumsum(power[first : round(2 * centre)] - background))
    low, middle, high = first + np.searchsorted(below, below[-1] * np.array([0.25, 0.5, 0.75]))
    return float(middle), float(max(high - low, 2) / 2)
