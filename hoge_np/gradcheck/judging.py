"""Is the gradient claimed for one array right, in every entry?

1. Deal the entries into groups, and move each group along a random direction v. The slope of f must equal
   Σ claim ∘ v, and one wrong entry anywhere in the group spoils that.
2. If a group disagrees, keep its worse half, until one entry is left.
3. Call that entry wrong only if central differences prove it. The complex step is sharper, but f can fool it.
4. At a corner, such as ReLU's at 0, f has no slope. So check again a little way off, where it has one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array
from hoge_np.gradcheck.report import CANNOT_JUDGE
from hoge_np.gradcheck.slopes import (
    ROUNDING,
    Slope,
    attempt,
    central_difference,
    complex_step,
    first_jump,
    total_error,
)

TOLERANCE = {"complex": 1e-10, "central": 1e-5}
BLURRED = 1e-3  # a slope whose doubt is this share of the largest entry cannot pass anything

NOT_COMPLEX = (
    "by central differences, because the forward pass refuses or loses imaginary parts "
    "(as abs, np.linalg.norm, np.var, float and astype do)"
)
CORNER = "a corner, where there is no slope (as for ReLU at exactly 0)"
ROUNDS = "the forward pass rounds its results, as if it used float32. Work in float64 while you check"
SMALL = "beside the largest entry that gap is tiny: float32, a rounded constant or an epsilon could cause it"


class Problem(NamedTuple):
    """Both passes, as functions of one array. The other inputs are held fixed."""

    terms: Callable[[Array], Array]  # of f
    claims: Callable[[Array], Array]  # backward's gradient for d_out, and minus its gradient for −d_out
    size: float  # of f
    noise: float  # its rounding error


class Verdict(NamedTuple):
    """The last three fields of a row."""

    error: float
    passed: bool
    note: str = ""

    def noting(self, note: str) -> "Verdict":
        return self._replace(note=f"{self.note}; {note}" if self.note else note)


def cannot_judge(reason: str) -> Verdict:
    return Verdict(np.inf, False, CANNOT_JUDGE + reason)


class Probe(NamedTuple):
    """One direction, and three opinions of the slope along it."""

    entries: Array  # the flat positions that it moves
    claimed: Array
    exact: float  # by complex step
    central: Slope
    allowed: dict[str, float]  # how far the claim may be from each method's slope

    def gap(self, method: str) -> float:
        return float(np.abs(self.claimed - (self.exact if method == "complex" else self.central.value)).max())

    def miss(self, method: str) -> float:
        """Above 1, the claim and the method disagree."""
        return self.gap(method) / (self.allowed[method] + (self.central.doubt if method == "central" else 0))

    @property
    def refuted(self) -> bool:
        # At a corner any slope between the two sides' is fair, and so is 0, or the branch that forward takes.
        is_fair = self.central.corner and (not self.claimed.any() or self.miss("complex") <= 1)
        return self.miss("central") > 1 and not is_fair


def judge(problem: Problem, x: Array, groups: int, rng: np.random.Generator) -> dict[str, Verdict]:
    """Each method's verdict."""
    here, has_corner = Check(problem, x, rng).run(groups)
    if not has_corner:
        return here
    beside = x + 0.01 * np.where(x == 0, np.abs(x).mean() or 1, x) * rng.normal(size=x.shape)
    there, has_corner = Check(problem, beside, rng).run(groups)
    if there["central"].passed and not here["central"].passed:
        return here
    if has_corner and there["central"].passed:
        rounds = first_jump(problem.terms, beside, rng.normal(size=x.shape)) > 1e-10 * problem.size
        cause = ROUNDS if rounds else f"this input, and others near it, are at {CORNER}"
        return dict.fromkeys(TOLERANCE, cannot_judge(cause))
    return {method: verdict.noting("checked beside a corner") for method, verdict in there.items()}


class Check:
    """The check at one point."""

    def __init__(self, problem: Problem, x: Array, rng: np.random.Generator) -> None:
        self.problem, self.x, self.rng = problem, x, rng
        self.claims = problem.claims(x).reshape(2, -1)
        self.sizes = np.abs(self.claims).max(axis=0)
        self.largest = float(self.sizes.max())
        self.size_of_f = max(problem.size, total_error(attempt(problem.terms, x)))
        # A gradient that should be 0 comes out as rounding error, and has no size to compare anything with.
        self.zero = min(10 * ROUNDING * self.size_of_f / max(np.abs(x).max(), 1), 1e-10) + 1e-50
        self.is_zero = self.largest <= self.zero

    def run(self, groups: int) -> tuple[dict[str, Verdict], bool]:
        """The verdicts, and whether a corner leaves them open."""
        if not np.isfinite(self.largest):
            return dict.fromkeys(TOLERANCE, self.not_finite()), False
        # Entries of like size go together, or a large one would drown a mistake in a small one.
        order = np.argsort(self.sizes, kind="stable")
        probes = [self.probe(group) for group in np.array_split(order, min(groups, order.size))]
        smooth = [probe for probe in probes if not probe.central.corner]
        trust_complex = all(
            abs(p.exact - p.central.value) <= p.central.doubt + p.allowed["complex"] for p in smooth
        )

        def suspicion(probe: Probe) -> tuple[bool, bool, float]:
            if probe.central.corner:
                return False, probe.refuted, 0
            return probe.refuted, probe.refuted, probe.miss("complex" if trust_complex else "central")

        worst = max(probes, key=suspicion)
        is_doubted = suspicion(worst) > (False, False, 1)
        while is_doubted and worst.entries.size > 1:
            worst = max(map(self.probe, np.array_split(worst.entries, 2)), key=suspicion)

        if worst.refuted:
            central = by_complex = self.refutation(worst)
        elif is_doubted and not trust_complex:
            central = by_complex = cannot_judge("some entries disagree together, but none does on its own")
        else:
            central = self.agreed(smooth, "central") if all(map(self.is_clear, smooth)) else self.blurred()
            by_complex = self.unproven(worst) if is_doubted else self.agreed(smooth, "complex")
            if by_complex.passed and any(p.exact == 0 and not self.is_clear(p) for p in smooth):
                by_complex = central  # this 0 may be a lost imaginary part
        by_complex = by_complex if trust_complex else central.noting(NOT_COMPLEX)
        verdicts = {"complex": by_complex, "central": central}
        return verdicts, worst.central.corner or (len(smooth) < len(probes) and not worst.refuted)

    def probe(self, entries: Array, noise: float = 0) -> Probe:
        weights = self.rng.choice([-1, 1], entries.size) * self.rng.uniform(0.5, 1, entries.size)
        flat = np.zeros(self.x.size)
        flat[entries] = weights if entries.size > 1 else 1
        direction, claimed = flat.reshape(self.x.shape), self.claims @ flat
        # A small entry may be the difference of large numbers, and carry their rounding error.
        scale = max(self.sizes[entries].max(), 1e-3 * self.largest)
        allowed = {way: share * scale + self.zero * np.sqrt(entries.size) for way, share in TOLERANCE.items()}
        exact = complex_step(self.problem.terms, self.x, direction)
        # If the complex step agrees, a rough second opinion will do. Otherwise, try every step.
        enough = 1e-6 * self.largest if np.abs(claimed - exact).max() <= allowed["complex"] else 0
        noise += self.problem.noise
        central = central_difference(self.problem.terms, self.x, direction, noise, enough)
        return Probe(entries, claimed, exact, central, allowed)

    def is_clear(self, probe: Probe) -> bool:
        negligible = 1e-8 * min(self.size_of_f, 100) + 1e-15
        return probe.central.doubt <= (negligible if self.is_zero else BLURRED * self.largest)

    def agreed(self, probes: list[Probe], method: str) -> Verdict:
        errors = [p.gap(method) / max(self.largest, p.allowed[method] / TOLERANCE[method]) for p in probes]
        return Verdict(0 if self.is_zero else max(errors, default=0), True)

    def refutation(self, probe: Probe) -> Verdict:
        """Central differences disagree about this entry."""
        slope, gap = probe.central, probe.gap("central")
        if slope.corner:
            sides = f"{slope.value - slope.bend:.3g} to {slope.value + slope.bend:.3g}"
            return cannot_judge(f"{self.quote(probe)}, outside the {sides} of {CORNER}. Try other inputs")
        if not abs(probe.exact - slope.value) <= slope.doubt or probe.exact == 0:  # no second witness
            axis = (np.arange(self.x.size) == probe.entries[0]).reshape(self.x.shape)
            # Floats lie closer together near 0, so look for rounding a little way off too.
            jump = max(first_jump(self.problem.terms, x, axis) for x in (self.x, self.x + 0.01 * axis))
            # After a cast to float32, a slope this small would not move the output at all.
            is_flat = np.isnan(probe.exact) and abs(slope.value) <= slope.doubt
            if (is_flat and gap < 1e-5 * self.size_of_f) or self.probe(probe.entries, 10 * jump).miss(
                "central"
            ) <= 1:
                return cannot_judge(ROUNDS)
        if gap < 1e-6 * self.largest:
            return cannot_judge(f"{self.quote(probe)}, numerical {slope.value:.6g}, but {SMALL}")
        error = gap / max(self.largest, abs(slope.value))
        return Verdict(error, False, f"{self.quote(probe)}, numerical {slope.value:.6g}")

    def unproven(self, probe: Probe) -> Verdict:
        """Only the complex step disagrees about this entry."""
        cause = "rounding hides so small a slope from central differences"
        if probe.gap("complex") <= probe.allowed["central"]:
            cause = SMALL
        return cannot_judge(f"{self.quote(probe, 12)}, complex step {probe.exact:.12g}, but {cause}")

    def blurred(self) -> Verdict:
        if self.problem.noise > 1e-9 * self.size_of_f > 0:
            return cannot_judge(ROUNDS)
        return cannot_judge("no step gives a clear slope: try inputs and outputs nearer 1 in size")

    def not_finite(self) -> Verdict:
        probe = self.probe(np.flatnonzero(~np.isfinite(self.sizes))[:1])
        if probe.central.corner or np.isinf(probe.central.doubt):
            return cannot_judge(f"{self.quote(probe)}, where the forward pass has no slope. Try other inputs")
        return Verdict(np.inf, False, f"the gradient is not finite {self.quote(probe)}")

    def quote(self, probe: Probe, digits: int = 6) -> str:
        place = [int(i) for i in np.unravel_index(probe.entries[0], self.x.shape)]
        claimed = self.claims[np.abs(probe.claimed - probe.central.value).argmax(), probe.entries[0]]
        return f"{f'at {place}: ' if place else ''}backward {claimed:.{digits}g}"
