"""A short PyTorch script that reproduces a graph lesson's numbers."""

import keyword
import re
from dataclasses import dataclass, field

import numpy as np

from tutor.algebra.expressions import Call, Expr, Gate, Ref, keys_in
from tutor.algebra.operations import operation_of, options_of, slides_as, sliding_of
from tutor.algebra.operations.convolution import layout
from tutor.algebra.operations.names import Op
from tutor.algebra.reading.spelling import plain_name
from tutor.algebra.shapes import entries
from tutor.algebra.source import to_source
from tutor.autodiff.graph import Graph, node_of
from tutor.autodiff.keys import value_key
from tutor.autodiff.optimizers import Update
from tutor.lesson.worked import WorkedExercise

MAX_ENTRIES = 2_000
_TAKEN = {"torch", "F", "optimiser", "forward", "rows", "row", "step", "print", "range", "sum", "len"}
_WHERE_NOTE = [
    "# torch.where works out both branches. If the one not taken has no value, PyTorch may give a gradient of nan.",
    "# It passes no gradient to its condition, so each gradient starts at 0 here, and not at None.",
]


def identifier(name: str) -> str:
    plain = re.sub(r"\W", "_", plain_name(name) or name.replace("'", "_prime"))
    return plain + ("_" if keyword.iskeyword(plain) or plain in _TAKEN else "")


@dataclass
class _Speller:
    worked: WorkedExercise
    # By their names in the script.
    gates: dict[str, Gate] = field(default_factory=dict)
    definitions: list[str] = field(default_factory=list)

    def spell(self, expr: Expr) -> str:
        return to_source(expr, lambda key: identifier(node_of(Ref(key)) or key), self._function, power=" ** ")

    def _function(self, part: Call, args: list[str]) -> str:
        # torch's functions take only tensors.
        args = [
            text if keys_in(arg) else f"torch.as_tensor({_as_float(text)})"
            for arg, text in zip(part.args, args, strict=True)
        ]
        if part.gate:
            return f"{self._define(part.gate)}({', '.join(args)})"
        operation, options = operation_of(part), options_of(part)
        if "flip" in options:
            return self._convolution(part, args)
        if part.op == Op.TRANSPOSE and len(self._shape(part.args[0])) == 1:
            return f"({args[0]})[None]"
        template = operation.torch or f"torch.{part.op}({', '.join(f'#{n + 1}' for n in range(len(args)))})"
        text = re.sub(
            r"#(\w+)", lambda slot: args[int(slot[1]) - 1] if slot[1].isdigit() else str(options[slot[1]]), template
        )
        # Drop brackets round a lone name, and options at their defaults.
        return re.sub(
            r"(?<![\w)\]])\(([^\W\d]\w*)\)|dim=None(, )?|(, )?keepdim=False", lambda found: found[1] or "", text
        )

    def _define(self, gate: Gate) -> str:
        """The name of its function. Two gates may share a name, as heaviside(x) and heaviside(x, y) do."""
        name = identifier(gate.name)
        while self.gates.get(name, gate) != gate:
            name += "_"
        if name not in self.gates:
            self.gates[name] = gate
            parameters, body = ", ".join(map(identifier, gate.parameters)), self.spell(gate.body)
            self.definitions.append(f"def {name}({parameters}):\n    return {body}\n")
        return name

    def _shape(self, expr: Expr) -> tuple[int | str, ...]:
        return self.worked.sheet.shape_of(self.worked.in_first_pass(expr))

    def _convolution(self, part: Call, args: list[str]) -> str:
        """PyTorch wants every axis that the problem left out."""
        axes, shapes = sliding_of(part).axes, [self._shape(arg) for arg in part.args]
        plan = layout(axes, shapes[0], shapes[1], transposed=slides_as(part, "conv_transpose"), **options_of(part))
        full = [plan.x, plan.w]
        texts = [
            text if shape == wanted else f"torch.reshape({text}, {wanted})"
            for text, shape, wanted in zip(args, shapes, full, strict=False)
        ]
        if plan.flip:
            texts[1] = f"torch.flip({texts[1]}, {list(range(2, 2 + axes))})"
        texts += [text if shapes[2] else f"({text}).expand({plan.y[1]})" for text in args[2:]]
        texts += [f"{key}={value}" for key, value in part.options if key != "flip"]
        return f"F.{part.op}({', '.join(texts)})" + (f".reshape{plan.written}" if plan.written != plan.y else "")


def _as_float(text: str) -> str:
    return (
        f"{text}.0"
        if re.fullmatch(r"-?\d+", text)
        else text
        if re.fullmatch(r"-?[\d.e-]+", text)
        else f"1.0 * ({text})"
    )


def torch_script(worked: WorkedExercise) -> str | None:
    graph, plan = worked.graph, worked.plan
    if graph is None or not worked.solution.has_numbers:
        return None
    if sum(entries(cell.shape) for cell in worked.sheet.cells.values() if cell.given) > MAX_ENTRIES:
        return None
    speller = _Speller(worked)
    model = [
        f"{identifier(node.name)} = {speller.spell(node.written)}" for node in graph.gates if node.written is not None
    ]
    has_where = any("torch.where" in line for line in (*model, *speller.definitions))
    leaves = [name for name, node in graph.nodes.items() if not node.gate]
    in_rows = [name for name in leaves if value_key(name) not in worked.sheet]
    lines = ["import torch", *(["import torch.nn.functional as F"] if any("F." in line for line in model) else []), ""]
    lines += ["torch.set_default_dtype(torch.float64)", "", *speller.definitions]
    lines += [
        f"{identifier(name)} = {_tensor(worked, value_key(name), differentiated=name in graph.wrt)}"
        for name in leaves
        if name not in in_rows
    ]
    if plan.rows:
        rows = [
            ", ".join(_tensor(worked, value_key(name, suffix), differentiated=False) for name in in_rows)
            for suffix in plan.suffixes(1)
        ]
        lines += ["rows = [", *(f"    ({row}{',' if len(in_rows) == 1 else ''})," for row in rows), "]"]
        output = identifier(graph.output)
        lines += ["", f"def forward({', '.join(map(identifier, in_rows))}):", *_indented([*model, f"return {output}"])]
        model = [f"{output} = sum(forward(*row) for row in rows)" + (" / len(rows)" if plan.reduce == "mean" else "")]
    wrt = [name for name in graph.wrt if name not in in_rows]
    if has_where and wrt:
        model = [*model, *_WHERE_NOTE, *(f"{name}.grad = torch.zeros_like({name})" for name in map(identifier, wrt))]
    return "\n".join([*lines, "", *_run(worked, graph, model, wrt)]) + "\n"


def _run(worked: WorkedExercise, graph: Graph, model: list[str], wrt: list[str]) -> list[str]:
    update, output = worked.plan.update, identifier(graph.output)
    lines = [
        *model,
        f'print("{output} =", torch.as_tensor({output}).tolist())'
        if not wrt
        else f'print("{output} =", {output}.tolist())',
    ]
    if wrt:
        lines.append(
            f"{output}.backward({_tensor(worked, 'upstream', differentiated=False) if graph.outside_loss else ''})"
        )
        lines += [
            f'print("d{identifier(graph.loss)}/d{name} =", {name}.grad.tolist())'
            for name in map(identifier, filter(graph.active.__contains__, wrt))
        ]
    if update is None:
        return lines
    weights = list(map(identifier, graph.parameters))
    lines = [*lines, "optimiser.step()"]
    if update.steps > 1:
        lines = [f"for step in range({update.steps}):", *_indented(["optimiser.zero_grad()", *lines])]
    return [_optimiser(update, weights), *lines, *(f'print("new {name} =", {name}.tolist())' for name in weights)]


def _optimiser(update: Update, weights: list[str]) -> str:
    settings: dict[str, object] = {
        {"rate": "lr", "decay": "weight_decay"}.get(key, key): float(value) for key, value in update.settings.items()
    }
    if "beta1" in settings:
        settings["betas"] = settings.pop("beta1"), settings.pop("beta2")
    name = {"sgd": "SGD", "rmsprop": "RMSprop", "adam": "Adam"}[update.rule]
    return (
        f"optimiser = torch.optim.{name}([{', '.join(weights)}], "
        f"{', '.join(f'{key}={value}' for key, value in settings.items())})"
    )


def _tensor(worked: WorkedExercise, key: str, *, differentiated: bool) -> str:
    return f"torch.tensor({np.asarray(worked.solution.numbers[key]).tolist()}{', requires_grad=True' * differentiated})"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
