"""Prints include/actfn/math/coefficients.hpp. Needs mpmath.

python3 tools/coefficients.py | clang-format > include/actfn/math/coefficients.hpp
"""

import struct
from dataclasses import replace

import mpmath as mp
from fit import Fit, Function, Problem, fit, rounded

BITS = {"float": 24, "double": 53}
ONE = mp.mpf(1)
# A rounded quotient can leave a reduced argument slightly outside its interval.
INTERVAL_MARGIN = mp.mpf("1.001")

HEADER = """\
// Written by tools/coefficients.py. Each list starts at the constant term, and each comment gives
// the worst error of the fit in exact arithmetic: relative, or absolute for the fast tier.
#pragma once

#include "actfn/math/polynomial.hpp"

ACTFN_BEGIN
namespace math::coefficients {
"""


def make_relative_weight(target: Function) -> Function:
    return lambda x: 1 / target(x)


def make_exp_problem(table_bits: int, terms: int) -> Problem:
    bound = INTERVAL_MARGIN * mp.ln2 / 2 ** (table_bits + 1)
    return Problem(
        lambda r: mp.expm1(r) / r, lambda r: abs(r) / mp.exp(r), -bound, bound, terms - 1
    )


def make_expm1_problem(terms: int) -> Problem:
    bound = INTERVAL_MARGIN * mp.ln2 / 2
    return Problem(
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: abs(r**2 / mp.expm1(r)),
        -bound,
        bound,
        terms - 1,
    )


def make_tanh_problem(terms: int) -> Problem:
    return Problem(
        lambda z: (mp.tanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / mp.tanh(mp.sqrt(z)),
        0,
        (INTERVAL_MARGIN * mp.ln2 / 4) ** 2,
        terms - 1,
    )


def make_coth_problem(bound: int, degrees: tuple[int, int]) -> Problem:
    """The weight selects the relative error of x - tanh x."""

    def target(z: mp.mpf) -> mp.mpf:
        return (mp.sqrt(z) / mp.tanh(mp.sqrt(z)) - 1) / z

    def weight(z: mp.mpf) -> mp.mpf:
        return 1 / (target(z) * (1 + z * target(z)))

    return Problem(target, weight, 0, mp.mpf(bound) ** 2, *degrees, bend=20)


def make_log1p_problem(terms: int) -> Problem:
    def target(z: mp.mpf) -> mp.mpf:
        return 2 * mp.atanh(mp.sqrt(z) / 2) / mp.sqrt(z)

    return Problem(
        target, make_relative_weight(target), 0, INTERVAL_MARGIN * 4 / 9, terms - 1, fixed={0: ONE}
    )


def make_odd_problem(
    odd: Function, weight: Function, bound: float, degrees: tuple[int, int]
) -> Problem:
    """Approximates the function `odd` by x R(x^2) for |x| <= bound."""
    return Problem(
        lambda z: odd(mp.sqrt(z)) / mp.sqrt(z),
        lambda z: mp.sqrt(z) * weight(mp.sqrt(z)),
        0,
        mp.mpf(bound) ** 2,
        *degrees,
        bend=bound**2 / 3,
    )


def format_literal(value: mp.mpf, type_name: str) -> str:
    return f"{float(value):.8e}F" if type_name == "float" else f"{float(value):.16e}"


def format_polynomial(values: list[mp.mpf], type_name: str) -> str:
    joined = ", ".join(format_literal(value, type_name) for value in values)
    return f"Polynomial<{type_name}, {len(values)}>{{{{{joined}}}}}"


def format_expression(result: Fit, type_name: str) -> str:
    if len(result.denominator) == 1:
        return format_polynomial(result.numerator, type_name)
    parts = (
        format_polynomial(result.numerator, type_name),
        format_polynomial(result.denominator, type_name),
    )
    return f"rational({', '.join(parts)})"


def declare(description: str, name: str, parameters: str = "class T") -> None:
    print(f"\n/// {description}\ntemplate <{parameters}>\ninline constexpr auto {name} = nullptr;")


def define(name: str, type_name: str, problem: Problem, extra_arguments: str = "") -> None:
    result = fit(problem, BITS[type_name])
    print(f"template <>  // {float(result.error):.1e}")
    expression = format_expression(result, type_name)
    print(f"inline constexpr auto {name}<{type_name}{extra_arguments}> = {expression};")


def define_both(description: str, name: str, single: Problem, double: Problem) -> None:
    declare(description, name)
    define(name, "float", single)
    define(name, "double", double)


def define_powers() -> None:
    print("\n/// The bits of 2^(j / size), minus j shifted to the top of the mantissa.")
    for type_name, size, real, word in (("float", 32, "f", "I"), ("double", 16, "d", "Q")):
        entries = []
        for j in range(size):
            (bits,) = struct.unpack(word, struct.pack(real, float(2 ** (mp.mpf(j) / size))))
            entries.append(hex(bits - (j << (BITS[type_name] - 1)) // size))
        joined = ", ".join(entries)
        declaration = f"simd::Bits<{type_name}> {type_name}_powers[]"
        print(f"alignas(64) inline constexpr {declaration} = {{{joined}}};")


def define_exp() -> None:
    parameters = "class T, int TableBits"
    declare("(e^r - 1) / r for |r| <= ln 2 / 2^(TableBits + 1).", "exp", parameters)
    for type_name, terms in (("float", {0: 6, 3: 3, 5: 2}), ("double", {0: 11, 3: 7, 4: 6})):
        for table_bits, count in terms.items():
            define("exp", type_name, make_exp_problem(table_bits, count), f", {table_bits}")
    declare("The same function for `Precision::Reduced`.", "reduced_exp", parameters)
    for type_name, terms in (("float", {0: 3, 3: 2}), ("double", {0: 3, 3: 2, 4: 2})):
        for table_bits, count in terms.items():
            define("reduced_exp", type_name, make_exp_problem(table_bits, count), f", {table_bits}")


def define_normal_tail() -> None:
    """Takes the slope from an unconstrained fit of the ratio, then fits the residual."""

    def ratio(a: mp.mpf) -> mp.mpf:
        return mp.ncdf(-a) * mp.exp(a * a / 2) / 32

    def subtract_slope(slope: mp.mpf) -> Function:
        return lambda a: 1 / ratio(a) - slope * a

    def weight_near_root(a: mp.mpf) -> mp.mpf:
        """GELU's derivative, Phi(-a) - a phi(a), amplifies the error near its root."""
        return ratio(a) * max(ONE, 1 / abs(1 - a * mp.npdf(a) / mp.ncdf(-a)) / 4)

    parameters = "class T, Precision P"
    description = "Phi(-a) = 32 e^(-a^2 / 2) / (slope a + residual(a)) for a >= 0."
    declare(description, "normal_slope", parameters)
    print(f"template <{parameters}>\ninline constexpr auto normal_residual = nullptr;")
    for type_name, precision, high, degree, weight in (
        ("float", ", Precision::Full", 13.5, 4, ratio),
        ("double", ", Precision::Full", 37.8, 9, ratio),
        ("float", ", Precision::Reduced", 13.5, 2, weight_near_root),
    ):
        unconstrained = Problem(
            ratio, make_relative_weight(ratio), 0, mp.mpf(high), degree, degree + 1, bend=3
        )
        slope = rounded(1 / fit(unconstrained, 200).numerator[-1], BITS[type_name])
        print(f"template <>\ninline constexpr auto normal_slope<{type_name}{precision}> =")
        print(f"{format_literal(slope, type_name)};")
        residual = Problem(subtract_slope(slope), weight, 0, mp.mpf(high), degree, degree, bend=3)
        if weight is weight_near_root:
            residual.at_zero = 64
        define("normal_residual", type_name, residual, precision)


def define_reduced(description: str, name: str, problem: Problem) -> None:
    """A fit that multiplies x must be exact at 0, or -ffast-math flushes the smallest results."""
    result = fit(problem, BITS["float"])
    print(f"\n/// {description}, to {float(result.error):.1e}.")
    print(f"inline constexpr auto {name} = {format_expression(result, 'float')};")


def define_fast(description: str, name: str, problem: Problem) -> None:
    """The float coefficients serve both float and double."""
    result = fit(problem, BITS["float"])
    print(f"\n/// {description} is x R(x^2) to {float(result.error):.1e}, for x^2 up to the limit.")
    print(f"inline constexpr float {name}_limit = {float(problem.high):.2f}F;")
    print(f"inline constexpr auto {name} = {format_expression(result, 'float')};")


def main() -> None:
    print(HEADER, end="")
    define_powers()
    define_exp()
    define_both(
        "(e^r - 1 - r) / r^2 for |r| <= ln 2 / 2.",
        "expm1",
        make_expm1_problem(5),
        make_expm1_problem(11),
    )
    define_both(
        "(tanh r - r) / r^3, in r^2, for |r| <= ln 2 / 4.",
        "tanh",
        make_tanh_problem(2),
        make_tanh_problem(6),
    )
    define_both(
        "(x / tanh x - 1) / x^2, in x^2, for |x| <= 9 in float and 19 in double.",
        "coth",
        make_coth_problem(9, (3, 4)),
        make_coth_problem(19, (8, 9)),
    )
    define_both(
        "2 atanh(w / 2) / w, in w^2, for |w| <= 2 / 3.",
        "log1p",
        make_log1p_problem(5),
        make_log1p_problem(11),
    )
    define_normal_tail()

    def log1p_over(x: mp.mpf) -> mp.mpf:
        return mp.log1p(x) / x

    define_reduced(
        "log(1 + x) / x for x in [0, 1]",
        "reduced_log1p",
        Problem(log1p_over, make_relative_weight(log1p_over), 0, ONE, 4),
    )
    define_reduced(
        "tanh x / x, in x^2, for |x| <= 5",
        "reduced_tanh",
        replace(make_odd_problem(mp.tanh, make_relative_weight(mp.tanh), 5.0, (2, 2)), at_zero=1),
    )

    def clamp_below_at_one(x: mp.mpf) -> mp.mpf:
        return max(x, ONE)

    def centred_gelu_derivative(x: mp.mpf) -> mp.mpf:
        return mp.ncdf(x) + x * mp.npdf(x) - 0.5

    define_fast("tanh x", "fast_tanh", make_odd_problem(mp.tanh, lambda _: ONE, 5.0, (2, 2)))
    define_fast(
        "sigmoid(x) - 1 / 2, with its error multiplied by max(x, 1),",
        "fast_logistic",
        make_odd_problem(lambda x: mp.tanh(x / 2) / 2, clamp_below_at_one, 10.5, (2, 2)),
    )
    define_fast(
        "Phi(x) - 1 / 2, with its error multiplied by max(x, 1),",
        "fast_normal",
        make_odd_problem(lambda x: mp.ncdf(x) - 0.5, clamp_below_at_one, 3.9, (3, 2)),
    )
    define_fast(
        "gelu'(x) - 1 / 2",
        "fast_gelu_derivative",
        make_odd_problem(centred_gelu_derivative, lambda _: ONE, 4.3, (2, 3)),
    )
    print("\n}  // namespace math::coefficients\nACTFN_END")


if __name__ == "__main__":
    main()
