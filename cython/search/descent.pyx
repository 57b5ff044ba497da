"""Levenberg-Marquardt within the unit box, from several starts at once.

See "The search" in docs/numerics.md. The caller evaluates `points()` in one batch and hands the
terms to `update`, until no start is running.
"""

from libc.math cimport INFINITY, fabs, isfinite

import numpy as np

from bounded_quadratic cimport ActiveSet, minimise_in_box
from vector cimport In, LANES, TINY, at_least, at_most, cloned, square

include "scratch.pxi"

cdef enum:
    GRACE = 2  # steps before a start can be dropped for being behind

cdef extern from *:
    # Finite differences
    const double NUDGE "2e-7"  # the step: well above the rounding of a solve
    const double LARGEST_NUDGE "2e-5"  # in ordinary moves, for a coordinate with a very wide range

    # Damping
    const double DAMPING_RISE "5.0"  # its factor after a step that gained nothing
    const double DAMPING_FALL "0.2"  # and after one that gained all that was foreseen
    const double LEAST_STEEPNESS "1e-6"  # so that a start on a plateau keeps some damping
    const double NOTICEABLE "0.1"  # the share of the curvature at which it begins to shorten a step
    const double LIGHT_DAMPING "4.0"  # in tolerances, for judging all that is left to gain

    # Mending a step that left a curved valley
    const double MENDING_DAMPING "3.0"  # times the step's own: it is to go back down, and not on
    const double WORTH_MENDING "0.2"  # the least share of the step's foreseen gain that it may save

    # Stopping
    const double EXACT_FIT "1e-10"  # the least tolerance, for a sum of squares that nears 0
    const double SMALL_VALUE "10.0"  # below this sum of squares, the tolerance shrinks with it
    const double FUTILE_STEPS "20.0"  # a start stops if it would take this many to gain a tolerance

    # The race
    const double SAME_PLACE "0.2"  # in ordinary moves; starts this near share an optimum
    const double OPTIMISM "3.0"  # a start may yet gain this many times what it foresees


cpdef enum Status:
    RUNNING, CONVERGED, STALLED, DROPPED


cdef struct Quadratic:
    # The objective about a point
    const double* point
    const double* gradient
    const double* curvature
    const double* correction  # to the curvature, or NULL


cdef inline double cube(double x) noexcept nogil:
    return x * x * x


cdef cloned dot(In x, In y, Py_ssize_t n, double* result) noexcept nogil:
    cdef double[LANES] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t i, k
    for i in range(n // LANES):
        for k in range(LANES):
            sums[k] += x[i * LANES + k] * y[i * LANES + k]
    for i in range(n - n % LANES, n):
        sums[0] += x[i] * y[i]
    result[0] = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef class Descent:
    """Coordinates that touch no condition in common have one `colour`, and are nudged together.

    With an infinite `margin` the starts do not race, and each may have an objective of its own.
    """

    cdef readonly object points_reached, values_reached, states_reached
    cdef readonly Py_ssize_t running, block, rounds
    cdef Py_ssize_t size
    cdef bint squared
    cdef double tolerance, margin, first_damping, last_leader
    cdef const double[::1] scale
    cdef const Py_ssize_t[::1] colour, offsets
    cdef const Py_ssize_t[:, ::1] touched
    # For each start
    cdef double[:, ::1] point, trial, gradient
    cdef double[:, :, ::1] curvature, correction
    cdef double[::1] value, damping, expected, hoped
    cdef Py_ssize_t[::1] state, corrected, mended, steps
    # For the start in hand
    cdef Scratch scratch
    cdef Py_ssize_t longest  # group of terms
    cdef double* ones
    cdef double* slopes  # colour, term
    cdef double* new_gradient  # at the trial point
    cdef double* new_curvature
    cdef double* last_step  # to the trial point
    cdef double* missing  # the change of gradient along it that the curvature does not explain
    cdef double* secant  # the whole of that change, over its product with the step
    cdef double* damped_curvature
    cdef double* pull  # minus the gradient
    cdef double* step  # to the next trial point
    cdef ActiveSet active

    def __init__(
        self,
        starts,
        const double[::1] scale,  # a move of ordinary size, in each coordinate
        const Py_ssize_t[::1] colour,
        const Py_ssize_t[:, ::1] touched,  # group of terms, colour: the coordinate, or -1
        const Py_ssize_t[::1] offsets,  # where each group of terms begins
        bint squared,  # the objective is the sum of the terms' squares, or else of the terms
        double tolerance,
        double margin,  # a start that cannot hope to come this near the best is dropped
        double damping,
        bint spare=False,  # whether to keep a last place free, for `enter`
    ):
        cdef Py_ssize_t i
        self.running = len(starts)
        starts = np.concatenate([starts, starts[:spare]])
        count, n = starts.shape
        self.scale, self.colour, self.touched, self.offsets = scale, colour, touched, offsets
        self.squared, self.tolerance, self.margin = squared, tolerance, margin
        self.size, self.first_damping, self.block = n, damping, touched.shape[1] + 1
        self.last_leader = INFINITY
        self.point = self.points_reached = starts
        self.value = self.values_reached = np.full(count, np.inf)
        self.state = self.states_reached = np.zeros(count, np.intp)
        self.state[self.running :] = DROPPED
        self.trial, self.gradient = starts.copy(), np.zeros((count, n))
        self.curvature, self.correction = np.zeros((2, count, n, n))
        self.damping, self.expected, self.hoped = np.full((3, count), damping)
        self.corrected, self.mended, self.steps = np.zeros((3, count), np.intp)
        self.longest = max([offsets[i + 1] - offsets[i] for i in range(offsets.shape[0] - 1)])
        self.scratch = Scratch()
        while self.scratch.carving():
            self.carve(self.scratch)
        for i in range(self.longest):
            self.ones[i] = 1

    cdef void carve(self, Scratch scratch) noexcept:
        cdef Py_ssize_t n = self.size, colours = self.touched.shape[1]
        self.ones = scratch.doubles(self.longest)
        self.slopes = scratch.doubles(colours * self.longest)
        self.new_gradient = scratch.doubles(n)
        self.new_curvature = scratch.doubles(n * n)
        self.last_step = scratch.doubles(n)
        self.missing = scratch.doubles(n)
        self.secant = scratch.doubles(n)
        self.damped_curvature = scratch.doubles(n * n)
        self.pull = scratch.doubles(n)
        self.step = scratch.doubles(n)
        self.active.held = scratch.indices(n)
        self.active.free = scratch.indices(n)
        self.active.matrix = scratch.doubles(n * n)
        self.active.move = scratch.doubles(n)

    def new_leader(self):
        """The best point, if the spare place is free and that point has nearly arrived.

        After one has been given, the next must beat it by the margin.
        """
        cdef Py_ssize_t spare = self.state.shape[0] - 1, best = 0, s
        for s in range(spare + 1):
            best = s if self.value[s] < self.value[best] else best
        if self.state[spare] == DROPPED and self.hoped[best] < self.margin:
            if self.value[best] < self.last_leader - self.margin:
                self.last_leader = self.value[best]
                return self.points_reached[best]

    def enter(self, const double[::1] start):
        """Run a new start in the spare place."""
        cdef Py_ssize_t s = self.state.shape[0] - 1
        self.trial[s, :] = start
        self.correction[s, :, :] = 0
        self.state[s], self.value[s], self.damping[s] = RUNNING, INFINITY, self.first_damping
        self.corrected[s] = self.mended[s] = self.steps[s] = 0
        self.running += 1

    def points(self):
        """For each running start, its trial point and then that point nudged in each colour."""
        result = np.empty((self.running * self.block, self.size))
        cdef double[:, ::1] out = result
        cdef Py_ssize_t first = 0, s, row, p
        for s in range(self.state.shape[0]):
            if self.state[s] == RUNNING:
                for p in range(self.size):
                    for row in range(first, first + self.block):
                        out[row, p] = self.trial[s, p]
                    out[first + 1 + self.colour[p], p] += self.nudge(s, p)
                first += self.block
        return result

    def update(self, const double[:, ::1] terms):
        cdef Py_ssize_t first = 0, s
        with nogil:
            for s in range(self.state.shape[0]):
                if self.state[s] == RUNNING:
                    self.advance(s, self.differentiate(s, &terms[first, 0], terms.shape[1]))
                    first += self.block
            self.rounds += 1
            self.drop_losers()
        self.scratch.verify()

    cdef inline double nudge(self, Py_ssize_t s, Py_ssize_t p) noexcept nogil:
        return at_most(NUDGE, LARGEST_NUDGE * self.scale[p]) * (1 if self.trial[s, p] < 0.5 else -1)

    cdef double differentiate(self, Py_ssize_t s, const double* terms,
                              Py_ssize_t width) noexcept nogil:
        """The objective at the trial point. Fills in `new_gradient` and `new_curvature`."""
        cdef Py_ssize_t size = self.size, group, first, n, c, d, p, q, i
        cdef double value = 0, product, inverse
        cdef double* slopes
        cdef const double* base
        cdef double* curvature = self.new_curvature
        for p in range(size):
            self.new_gradient[p] = 0
        for i in range(size * size):
            curvature[i] = 0
        for group in range(self.touched.shape[0]):
            first = self.offsets[group]
            n, base = self.offsets[group + 1] - first, terms + first
            dot(base, base if self.squared else self.ones, n, &product)
            value += product
            for c in range(self.block - 1):
                p = self.touched[group, c]
                if p < 0:
                    continue
                slopes = self.slopes + c * self.longest
                inverse = 1 / self.nudge(s, p)
                for i in range(n):
                    slopes[i] = (base[(c + 1) * width + i] - base[i]) * inverse
                dot(slopes, base if self.squared else self.ones, n, &product)
                self.new_gradient[p] += 2 * product if self.squared else product
                for d in range(c + 1):  # Gauss-Newton, or the outer product of the scores
                    q = self.touched[group, d]
                    if q >= 0:
                        dot(slopes, self.slopes + d * self.longest, n, &product)
                        curvature[p * size + q] += 2 * product if self.squared else product / 2
                        curvature[q * size + p] = curvature[p * size + q]
        for p in range(self.size):
            if not isfinite(curvature[p * size + p]):
                return INFINITY
        return value if isfinite(value) else INFINITY

    cdef void advance(self, Py_ssize_t s, double value) noexcept nogil:
        """Choose the next trial point, given the value at this one."""
        self.mended[s] = not self.mended[s] and self.mend(s, value)
        if not self.mended[s]:
            self.judge(s, value)
            if self.state[s] == RUNNING:
                self.propose(s)

    cdef bint mend(self, Py_ssize_t s, double value) noexcept nogil:
        """Step on from a trial point that is worse, if that promises one that is better.

        A straight step along a curved valley ends on its side, from where the floor is near.
        """
        if not self.value[s] < value < INFINITY:
            return False
        cdef Quadratic here = Quadratic(
            &self.trial[s, 0], self.new_gradient, self.new_curvature, NULL
        )
        cdef double foreseen = value - self.best_step(here, MENDING_DAMPING * self.damping[s])
        if not self.value[s] - foreseen > WORTH_MENDING * self.expected[s]:
            return False
        self.take_step(s, here.point)
        return True

    cdef void judge(self, Py_ssize_t s, double value) noexcept nogil:
        """Move to the trial point if it is better, and set the damping by how it was foreseen."""
        cdef Py_ssize_t p, q
        cdef double gain = self.value[s] - value, ratio = gain / self.expected[s]
        if not gain > 0:
            self.damping[s] = DAMPING_RISE * at_least(self.damping[s], self.implied_damping(s))
            self.corrected[s] = False
            if self.value[s] == INFINITY:
                self.state[s] = DROPPED
            return
        if self.value[s] == INFINITY:
            self.damping[s] *= at_least(self.steepness(), LEAST_STEEPNESS)
        else:
            self.damping[s] *= at_least(1 - cube(2 * at_most(ratio, 1) - 1), DAMPING_FALL)
            self.learn(s, gain)
        self.value[s], self.steps[s] = value, self.steps[s] + 1
        for p in range(self.size):
            self.point[s, p], self.gradient[s, p] = self.trial[s, p], self.new_gradient[p]
            for q in range(self.size):
                self.curvature[s, p, q] = self.new_curvature[p * self.size + q]

    cdef double steepness(self) noexcept nogil:
        """What an ordinary move in every coordinate would gain, if the slope held."""
        cdef Py_ssize_t p
        cdef double total = 0
        for p in range(self.size):
            total += fabs(self.new_gradient[p]) * self.scale[p]
        return total

    cdef double implied_damping(self, Py_ssize_t s) noexcept nogil:
        """The damping that would have begun to shorten the step just tried."""
        cdef Py_ssize_t p
        cdef double length = TINY
        for p in range(self.size):
            length += square((self.trial[s, p] - self.point[s, p]) / self.scale[p])
        return NOTICEABLE * self.expected[s] / length

    cdef void learn(self, Py_ssize_t s, double gain) noexcept nogil:
        """Update the secant correction to the curvature, and use it if it foresaw this step better.

        Without it, the search creeps where the model fits badly (Dennis, Gay & Welsch, 1981).
        """
        cdef Py_ssize_t n = self.size, p, q
        cdef double plain = 0, extra = 0, bend = 0, unexplained = 0, shrink, overlap = 0
        cdef double mean_curvature
        cdef double* step = self.last_step
        cdef double* missing = self.missing
        cdef double* secant = self.secant
        for p in range(n):
            step[p] = self.trial[s, p] - self.point[s, p]
        for p in range(n):
            missing[p] = self.new_gradient[p] - self.gradient[s, p]
            bend += missing[p] * step[p]
            plain -= self.gradient[s, p] * step[p]
            for q in range(n):
                mean_curvature = (self.curvature[s, p, q] + self.new_curvature[p * n + q]) / 2
                missing[p] -= mean_curvature * step[q]
                plain -= step[p] * self.curvature[s, p, q] * step[q] / 2
                extra += step[p] * self.correction[s, p, q] * step[q]
            unexplained += missing[p] * step[p]
        self.corrected[s] = fabs(plain - extra / 2 - gain) < fabs(plain - gain)
        if not bend > 0:
            return
        shrink = at_most(fabs(unexplained) / at_least(fabs(extra), TINY), 1)
        for p in range(n):
            for q in range(n):
                self.correction[s, p, q] *= shrink
                missing[p] -= self.correction[s, p, q] * step[q]
            overlap += missing[p] * step[p]
        for p in range(n):
            secant[p] = (self.new_gradient[p] - self.gradient[s, p]) / bend
        for p in range(n):
            for q in range(n):
                self.correction[s, p, q] += (
                    missing[p] * secant[q] + secant[p] * missing[q]
                    - overlap * secant[p] * secant[q]
                )

    cdef void propose(self, Py_ssize_t s) noexcept nogil:
        """Choose the next trial point, or stop where too little is left to gain."""
        cdef Quadratic plain = Quadratic(
            &self.point[s, 0], &self.gradient[s, 0], &self.curvature[s, 0, 0], NULL
        )
        cdef Quadratic chosen = plain
        cdef double tolerance = self.tolerance
        if self.corrected[s]:
            chosen.correction = &self.correction[s, 0, 0]
        if self.squared:  # exact predictions can be fitted down to 0
            tolerance = at_most(tolerance, EXACT_FIT + self.value[s] * self.tolerance / SMALL_VALUE)
        self.damping[s] = at_least(self.damping[s], tolerance)
        self.hoped[s] = self.best_step(plain, LIGHT_DAMPING * tolerance)
        self.expected[s] = self.best_step(chosen, self.damping[s])
        if not self.expected[s] >= 0:
            self.expected[s] = self.best_step(plain, self.damping[s])
        self.take_step(s, plain.point)
        if self.hoped[s] < tolerance:
            self.state[s] = CONVERGED
        elif not self.expected[s] > tolerance / FUTILE_STEPS:
            self.state[s] = CONVERGED if self.expected[s] >= 0 else STALLED

    cdef void take_step(self, Py_ssize_t s, const double* origin) noexcept nogil:
        cdef Py_ssize_t p
        for p in range(self.size):
            self.trial[s, p] = at_most(at_least(origin[p] + self.step[p], 0), 1)

    cdef double best_step(self, Quadratic about, double damping) noexcept nogil:
        """Put the damped step in `step`. Returns the gain it foresees, or -1 if it has none."""
        cdef Py_ssize_t n = self.size, p
        cdef double* full = self.damped_curvature
        cdef double* pull = self.pull
        cdef double gain = 0
        for p in range(n * n):
            full[p] = about.curvature[p] + (about.correction[p] if about.correction else 0)
        for p in range(n):
            pull[p] = -about.gradient[p]
            full[p * n + p] += damping / square(self.scale[p])
        if not minimise_in_box(full, pull, about.point, n, self.step, &self.active):
            return -1
        for p in range(n):
            gain += self.step[p] * (pull[p] - about.gradient[p]) / 2
            gain += damping * square(self.step[p] / self.scale[p]) / 2
        return gain

    cdef void drop_losers(self) noexcept nogil:
        cdef Py_ssize_t s, other
        self.running = 0
        for s in range(self.state.shape[0]):
            for other in range(self.state.shape[0] if self.state[s] == RUNNING else 0):
                if self.value[other] < self.value[s] and self.loses_to(s, other):
                    self.state[s] = DROPPED
            self.running += self.state[s] == RUNNING

    cdef bint loses_to(self, Py_ssize_t s, Py_ssize_t better) noexcept nogil:
        """Whether a start cannot catch a better one, or is about to join it."""
        cdef Py_ssize_t p
        cdef double behind = self.value[s] - self.value[better]
        if self.margin == INFINITY:
            return False
        if self.steps[s] > GRACE and behind > OPTIMISM * self.hoped[s] + self.margin:
            return True
        for p in range(self.size):
            if fabs(self.trial[s, p] - self.point[better, p]) > SAME_PLACE * self.scale[p]:
                return False
        return True
