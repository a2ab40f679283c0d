"""Near-minimax polynomial and rational fits whose coefficients are exact in a floating type."""

from collections.abc import Callable
from dataclasses import dataclass, field

import mpmath as mp

mp.mp.prec = 240

Function = Callable[[mp.mpf], mp.mpf]


@dataclass
class Problem:
    """Find P / Q near `target` on [low, high], with the least worst `weight` times error.

    Q is monic, so a `denominator` degree of 0 gives a polynomial. `fixed` pins coefficients of P.
    Nodes are dense at both ends, after the change of variable x / (x + bend) if `bend` is given.
    `at_zero`, a power of two, pins the value of a ratio at 0.
    """

    target: Function
    weight: Function
    low: mp.mpf
    high: mp.mpf
    numerator: int
    denominator: int = 0
    fixed: dict[int, mp.mpf] = field(default_factory=dict)
    bend: float = 0
    at_zero: int = 0

    def nodes(self, count: int) -> list[mp.mpf]:
        shares = [(1 - mp.cos(mp.pi * (i + 0.5) / count)) / 2 for i in range(count)]
        if not self.bend:
            return [self.low + (self.high - self.low) * share for share in shares]
        top = self.high / (self.high + self.bend)
        return [self.bend * top * share / (1 - top * share) for share in shares]


@dataclass
class Fit:
    """Coefficients from the constant term up, and the worst weighted error that was seen."""

    numerator: list[mp.mpf]
    denominator: list[mp.mpf]
    error: mp.mpf


def rounded(x: mp.mpf, bits: int) -> mp.mpf:
    with mp.workprec(bits):
        return +x


def horner(coefficients: list[mp.mpf], x: mp.mpf) -> mp.mpf:
    return mp.polyval(coefficients[::-1], x)


def least_squares(rows: list[list[mp.mpf]], right: list[mp.mpf]) -> list[mp.mpf]:
    columns = list(zip(*rows, strict=True))
    normal = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
    return list(mp.lu_solve(normal, mp.matrix([mp.fdot(a, right) for a in columns])))


def fit(problem: Problem, bits: int) -> Fit:
    """Lawson's reweighting, then rounds one coefficient at a time and lets the rest make up."""
    split = problem.numerator + 1
    total = split + problem.denominator + 1
    known = {**problem.fixed, total - 1: mp.mpf(1)}
    if problem.at_zero:  # P's constant term follows Q's.
        known[0] = mp.mpf(0)
    values = [known.get(i, mp.mpf(1)) for i in range(total)]
    nodes = problem.nodes(6 * total + 20)
    targets = [problem.target(x) for x in nodes]
    weights = [problem.weight(x) for x in nodes]
    emphasis = [mp.mpf(1)] * len(nodes)

    def error_at(x: mp.mpf, target: mp.mpf, weight: mp.mpf) -> mp.mpf:
        return abs(weight * (horner(values[:split], x) / horner(values[split:], x) - target))

    def follow_denominator() -> None:
        if problem.at_zero:
            values[0] = problem.at_zero * values[split]

    def solve() -> None:
        free = [i for i in range(total) if i not in known]
        rows, right = [], []
        for x, target, weight, extra in zip(nodes, targets, weights, emphasis, strict=True):
            scale = weight * mp.sqrt(extra) / horner(values[split:], x)
            terms = [x**i if i < split else -target * x ** (i - split) for i in range(total)]
            terms[split] += problem.at_zero
            rows.append([scale * terms[i] for i in free])
            right.append(-scale * mp.fsum(terms[i] * value for i, value in known.items()))
        for i, value in zip(free, least_squares(rows, right), strict=True):
            values[i] = value
        follow_denominator()

    for step in range(30):
        solve()
        if step >= 4:
            errors = list(map(error_at, nodes, targets, weights))
            worst = max(errors)
            emphasis = [extra * e / worst for extra, e in zip(emphasis, errors, strict=True)]
    for i in sorted(set(range(total)) - set(known), key=lambda i: i if i < split else i - split):
        solve()
        known[i] = values[i] = rounded(values[i], bits)
    follow_denominator()
    dense = problem.nodes(600)
    error = max(error_at(x, problem.target(x), problem.weight(x)) for x in dense)
    return Fit(values[:split], values[split:], error)
