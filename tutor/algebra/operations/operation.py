"""What the product knows about one operation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from tutor.algebra.arithmetic import Value
from tutor.algebra.expressions import Option
from tutor.algebra.shapes import Shape, broadcast

SlidingKind = Literal["conv", "conv_transpose", "maxpool", "avgpool"]


@dataclass(frozen=True)
class Sliding:
    kind: SlidingKind
    axes: int
    is_backward: bool = False

    @property
    def is_pool(self) -> bool:
        return self.kind in ("maxpool", "avgpool")


@dataclass(frozen=True)
class Operation:
    """One entry of the table of operations.

    Derivatives are formulas in the product's own language, so the same text is computed, typeset and explained.
    In them `a`, `b` and `c` are the arguments, `out` is the result, and `g` is the upstream gradient.
    """

    name: str
    # kernel(arithmetic, *arguments, **options)
    kernel: Callable[..., Value]
    # shape(*shapes, **options)
    shape: Callable[..., Shape] = broadcast
    # The fewest and most arguments. With no most, the operation is commutative and takes any number.
    arity: tuple[int, int | None] = (1, 1)
    # Option names, in the order that they may be given by position, with their defaults.
    options: Mapping[str, Option | None] = field(default_factory=dict)

    # Element-wise operations: d out / d argument, in the form that is taught. SymPy derives it where none is stated.
    derivatives: tuple[str, ...] = ()
    # Other operations: back(*shapes, **options) gives the gradient of each argument.
    back: Callable[..., tuple[str, ...]] | None = None
    # A formula that changes sign where the operation switches from one branch to the other.
    switch: str | None = None
    # The same operation in smaller gates, for lessons that go into every detail.
    in_detail: str | None = None
    # For an operation that slides a window, and for those that send its gradient back.
    sliding: Sliding | None = None
    commutative: bool = False
    activation: bool = False
    # False for helpers that solutions use, but that nobody is expected to write.
    written: bool = True

    # A template in which #1, #2 and #3 are the arguments. The default is name(arguments).
    latex: str | None = None
    # The same for PyTorch, in which #axis is an option. The default is torch.name(arguments).
    torch: str | None = None
    # Its class in torch.nn, for an activation that may also be a layer.
    torch_module: str = ""
    glyph: str = ""
    # What to call the gate, and the marks on its inputs where their order matters.
    noun: str = ""
    ports: tuple[str, ...] = ()
    # The hints: what the operation does going forward, and what it does to a gradient.
    forward_idea: str = ""
    backward_idea: str = ""
    # A choice that another textbook might make differently, to be stated on the page.
    convention: Callable[..., str] | None = None

    @property
    def elementwise(self) -> bool:
        return self.shape is broadcast
