"""actfn's speed targets: which rows, against what, and by how much."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean
from typing import NamedTuple

from results import Cell, Results, Row, fastest

SMOOTH = ("Sigmoid", "Tanh", "Gelu", "Silu", "Softplus", "Mish")
SIZES: list[tuple[int, ...]] = [(100,), (2048,), (65536,), (2**25,)]
SHAPES: list[tuple[int, ...]] = [
    *[(1, 10, 1), (4096, 3, 1), (4096, 10, 1), (512, 100, 1), (16, 4096, 1), (1, 131072, 1)],
    *[(256, 131072, 1), (1, 10, 4096), (1, 1000, 64)],
]
MATRIX = [
    Cell(function, call, type_, shape, "ordinary", 1)
    for functions, back, types, shapes in [
        ((*SMOOTH, "Relu", "Sptlu"), "backward", ("float", "double", "bfloat16"), SIZES),
        (("Softmax", "LogSoftmax"), "backward_from_output", ("float", "double"), SHAPES),
    ]
    for function in functions
    for call in ("forward", back)
    for type_ in types
    for shape in shapes
]
IN_MATRIX = frozenset(MATRIX)
STEPS = {  # what each is wanted to reach
    "MaskedSoftmax": 2.4,
    "CausalSoftmax": 2.4,
    "OnlineSoftmax": 2.4,
    "BinaryLoss": 3,
    "BiasGeluTanh": 1.3,
    "Swiglu": 1.9,
    "SwigluBackward": 1.5,
    "LstmCell": 1.5,
}

Where = Callable[[Cell], bool]
Against = Callable[[Results, Cell], Row | None]


class Comparison(NamedTuple):
    ratio: float
    row: Row
    other: Row


@dataclass(frozen=True)
class Target:
    name: str
    wanted: float
    where: Where
    against: Against
    kernels: tuple[str, ...] = ("actfn",)
    each: bool = False  # wanted of each cell, and not of the geometric mean
    by_call: bool = False  # compares the times of calls of different sizes

    def compare(self, results: Results) -> list[Comparison]:
        """The cells that were run, worst first."""
        found = []
        for cell in filter(self.where, results.cells):
            for kernel in self.kernels:
                if (row := results.ours(cell, kernel)) and (other := self.against(results, cell)):
                    scale = other.cell.size / cell.size if self.by_call else 1
                    found.append(Comparison(row.rate / other.rate * scale, row, other))
        return sorted(found, key=lambda comparison: comparison.ratio)

    def is_met(self, found: list[Comparison]) -> bool:
        return (found[0].ratio if self.each else mean(found)) >= self.wanted


def mean(found: list[Comparison]) -> float:
    return geometric_mean(comparison.ratio for comparison in found)


def peer(chosen: Callable[[Row], bool]) -> Against:
    return lambda results, cell: fastest(filter(chosen, results.peers(cell)))


def own(kernel: str = "actfn", instead: Callable[[Cell], Cell] = lambda cell: cell) -> Against:
    return lambda results, cell: results.ours(instead(cell), kernel)


def lengthened(cell: Cell, by: int) -> Cell:
    n = cell.length + by
    return cell._replace(shape=(cell.shape[0], n, cell.shape[2]) if cell.sliced else (n,))


def longer(results: Results, cell: Cell) -> Row | None:
    """The quickest of our calls on 1 to 64 more elements a slice."""
    rows = [row for by in range(1, 65) if (row := results.ours(lengthened(cell, by)))]
    return min(rows, key=lambda row: row.cell.size / row.rate, default=None)


def swept(results: Results) -> Where:
    """The cells in a run of consecutive lengths."""
    return lambda c: on_its_own(c) and any(lengthened(c, by) in results.cells for by in (-1, 1))


def plain(cell: Cell) -> bool:
    return cell.input == "ordinary" and cell.chain == 1


def hosted(*functions: str, call: str = "hosted") -> Where:
    """With no function named, all of them."""
    return lambda c: c.call == call and (not functions or c.function in functions)


def on_its_own(cell: Cell) -> bool:
    return plain(cell) and cell.call not in ("hosted", "recurrent")


def in_cache(cell: Cell) -> bool:
    return on_its_own(cell) and cell.size <= 2**17 and (cell.sliced or cell.size >= 100)


def cached(functions: tuple[str, ...], type_: str = "", call: str = "") -> Where:
    return lambda c: (
        c in IN_MATRIX
        and in_cache(c)
        and c.function in functions
        and type_ in ("", c.type)
        and call in ("", c.call)
    )


def shaped(functions: tuple[str, ...], *shapes: tuple[int, ...]) -> Where:
    return lambda c: c in IN_MATRIX and c.function in functions and c.shape in shapes


def step(function: str = "", few: bool | None = None) -> Where:
    """In float. `few` chooses by whether rows are short."""
    return lambda c: (
        (c.call, c.type) == ("step", "float")
        and function in ("", c.function)
        and few in (None, c.length <= 32)
    )


BEST = peer(lambda row: True)
SOUND = peer(lambda row: not row.loses_all_digits)
EIGEN = peer(lambda row: row.kernel.startswith("Eigen"))
FIXED_EIGEN = peer(lambda row: row.kernel.startswith("Eigen-fixed"))
DYNAMIC_EIGEN = peer(lambda row: row.kernel.startswith("Eigen") and "-fixed" not in row.kernel)
SOUND_OBVIOUS = peer(lambda row: row.kernel == "Eigen" and not row.loses_all_digits)
LOSSY_OBVIOUS = peer(lambda row: row.kernel == "Eigen" and row.loses_all_digits)
ORDINARY = own(instead=lambda cell: cell._replace(input="ordinary"))
RELU = own(instead=lambda cell: cell._replace(function="Relu"))
ALONG_ROWS = own(instead=lambda cell: cell._replace(shape=(cell.shape[2], cell.length, 1)))
IN_FLOAT = own(instead=lambda cell: cell._replace(type="float"))
LEAKY_RELU = own(instead=lambda cell: cell._replace(function="LeakyRelu"))
SHORT = ("Tanh", "Relu", "SigmoidOfSum")
INTERFACES = ("batch", "vector", "tensor", "nested", "expression", "scalar")
SOFTMAXES = ("Softmax", "LogSoftmax")
LONG = ((16, 4096, 1), (1, 131072, 1))
STRIDED = ((1, 10, 4096), (1, 1000, 64))
FAST = ("actfn-fast",)
THREADS = ("actfn-2-threads",)


def targets(results: Results) -> dict[str, list[Target]]:
    """By section. An AVX2 build has its own headline figure."""
    is_avx2 = "avx2" in results.context.get("instruction set", "").lower()
    is_swept = swept(results)
    # fmt: off
    return {
        "Against the fastest peer": [
            Target(f"the matrix of {len(MATRIX)} cells", 1.7 if is_avx2 else 2,
                   lambda c: c in IN_MATRIX, BEST),
            Target("float sigmoid, tanh forward", 1.1,
                   cached(("Sigmoid", "Tanh"), "float", "forward"), BEST),
            Target("float sigmoid, GELU, SiLU, softplus backward", 1.8,
                   cached(("Sigmoid", "Gelu", "Silu", "Softplus"), "float", "backward"), BEST),
            Target("smooth functions in double", 1.8, cached(SMOOTH, "double"), BEST),
            Target("smooth functions in bfloat16", 2.5, cached(SMOOTH, "bfloat16"), BEST),
            Target("softmax, many rows of 10 or fewer", 8,
                   shaped(SOFTMAXES, (4096, 3, 1), (4096, 10, 1)), BEST),
            Target("softmax, strided axis", 3, shaped(SOFTMAXES, *STRIDED), BEST),
            Target("softmax, long rows", 1.8, shaped(SOFTMAXES, *LONG), BEST),
            Target("elementwise, n = 2^25", 1.5,
                   lambda c: c in IN_MATRIX and c.shape == (2**25,), BEST),
            Target("any cell, peers that keep digits in the tails", 0.97,
                   lambda c: c in IN_MATRIX, SOUND, each=True),
            Target("any cell, all peers", 0.75, lambda c: c in IN_MATRIX, BEST, each=True),
            Target("fast tier: float sigmoid, tanh, GELU, SiLU", 2,
                   cached(("Sigmoid", "Tanh", "Gelu", "Silu"), "float"), BEST, FAST),
            Target("a chain of layers", 0.97,
                   lambda c: c.chain > 1 and c.size > 64, BEST, each=True),
        ],
        "Fused operators, against the fastest peer": [
            Target("all steps in float", 2 if is_avx2 else 2.1, step(), BEST),
            Target("any step", 1.25, step(), BEST, each=True),
            *(Target(name, wanted, step(name), BEST) for name, wanted in STEPS.items()),
            Target("MeanLoss, few classes", 5, step("MeanLoss", few=True), BEST),
            Target("MeanLoss, many classes", 1.9, step("MeanLoss", few=False), BEST),
        ],
        "Inside a host program, against the Eigen line": [
            Target("all calls", 1.4, hosted(), EIGEN),
            Target("all calls, each waiting for the last", 1.4, hosted(call="recurrent"), EIGEN),
            Target("y = f(x), 6 to 64 elements", 1.05, hosted(*SHORT), EIGEN),
            Target("any of those", 0.85, hosted(*SHORT), EIGEN, each=True),
            Target("f of an expression", 0.85, hosted("TanhOfExpression", "ReluOfExpression"),
                   EIGEN, each=True),
            *(Target(name, 0.9, hosted(name), EIGEN, each=True)
              for name in ("SoftmaxBackward", "TanhBackward", "Softmax", "BiasSigmoid", "Prelu")),
        ],
        "Against the best plain Eigen": [
            Target("sigmoid", 1.7, lambda c: cached(("Sigmoid",))(c) and c.type != "bfloat16",
                   EIGEN, each=True),
            Target("tanh, ReLU, SPTLU", 1,
                   lambda c: cached(("Tanh", "Relu", "Sptlu"))(c) and c.type != "bfloat16",
                   EIGEN, each=True),
            Target("softmax, long rows", 2, shaped(("Softmax",), *LONG), EIGEN, each=True),
            Target("softmax, many rows of 10 or strided", 5,
                   shaped(("Softmax",), (4096, 10, 1), *STRIDED), EIGEN, each=True),
            Target("n = 8 to 64, dynamic size", 1, lambda c: 8 <= c.size <= 64, DYNAMIC_EIGEN,
                   ("actfn-eigen",), each=True),
            Target("n = 8 to 64, fixed size", 1, lambda c: 8 <= c.size <= 64, FIXED_EIGEN,
                   ("actfn-fixed",), each=True),
            Target("lengths 1 to 300", 1, is_swept, DYNAMIC_EIGEN),
            Target("second derivatives of the smooth functions", 2,
                   lambda c: c.call == "second_derivative" and in_cache(c), EIGEN),
        ],
        "Against the obvious Eigen expression": [
            Target("where it keeps digits in the tails", 1,
                   lambda c: in_cache(c) and not is_swept(c), SOUND_OBVIOUS, each=True),
            Target("where it loses them all", 0.75, in_cache, LOSSY_OBVIOUS, each=True),
        ],
        "Against actfn itself": [
            Target("SPTLU against ReLU, n = 65536", 0.9, shaped(("Sptlu",), (65536,)), RELU,
                   each=True),
            Target("y = f(x) against raw memory", 0.95, lambda c: plain(c) and c.size >= 100,
                   own(), ("actfn-eigen",), each=True),
            Target("a broadcast or a block against raw memory", 0.75, plain, own(),
                   ("actfn-biased", "actfn-block"), each=True),
            Target("a functor inside transform against its own call", 0.95, plain, own(),
                   ("actfn-transform",)),
            Target("fused calls against two steps", 1, plain, own("two-step"), each=True),
            Target("saturated, masked, infinite input against ordinary", 0.9,
                   lambda c: c.input in ("saturated", "masked", "infinite"), ORDINARY, each=True),
            Target("misaligned input against aligned", 0.9,
                   lambda c: c.input == "misaligned", ORDINARY),
            Target("two threads against one, n = 2^20", 1.7, lambda c: c.size == 2**20, own(),
                   THREADS),
            Target("the same, n up to 2048", 0.95, lambda c: c.size <= 2048, own(), THREADS),
            Target("no cliff: the time of a longer call against a shorter", 0.8, is_swept,
                   longer, each=True, by_call=True),
            *(Target(f"the {name} interface against raw memory", 0.8, plain, own(),
                     (f"actfn-{name}",)) for name in INTERFACES),
        ],
        "Cliffs, against actfn's plain case": [
            Target("softmax down a tall matrix", 0.5,
                   lambda c: c.shape in ((1, 30000, 8), (1, 3072, 1024)), ALONG_ROWS, each=True),
            Target("cross-entropy with valid", 0.5, plain, own(), ("actfn-valid",), each=True),
            Target("Gated on interleaved halves", 0.5, plain, own(), ("actfn-interleaved",),
                   each=True),
            Target("softmax in bfloat16", 0.5,
                   lambda c: (c.function, c.call, c.type) == ("Softmax", "forward", "bfloat16"),
                   IN_FLOAT, each=True),
            Target("tanh and GELU near 1e-20", 0.5,
                   lambda c: c.input == "tiny" and c.function in ("Tanh", "Gelu"), ORDINARY,
                   each=True),
            Target("Prelu against LeakyRelu", 0.5, lambda c: plain(c) and c.function == "Prelu",
                   LEAKY_RELU, each=True),
        ],
    }
    # fmt: on
