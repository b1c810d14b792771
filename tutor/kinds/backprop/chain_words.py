"""The words of the chain-rule stage."""

from dataclasses import replace

from tutor.algebra.expressions import ONE, Call, Expr, Ref, combine, operands, size, walk
from tutor.algebra.figures import numeral_latex, rounded
from tutor.algebra.operations import operation_of
from tutor.algebra.operations.names import Op
from tutor.algebra.shapes import describe
from tutor.autodiff.graph import Edge
from tutor.autodiff.keys import gradient_key, local_key
from tutor.kinds.backprop.local_words import check_yourself
from tutor.kinds.backprop.words import Words
from tutor.lesson.lesson import Step
from tutor.lesson.notation import display, inline, shape_latex

# Past these, a gradient is worked from the nodes just after it, as backpropagation itself does.
MAX_PATHS = 4
MAX_PATH_LENGTH = 8
_IDEA = "Along a path, multiply the local derivatives. Where there are several paths, add them."


def paths(words: Words, name: str, step: Step) -> Step:
    graph = words.graph
    count = graph.count_paths(name)
    listed = [" → ".join(map(words.node, [name, *(gate for _, gate in path)])) for path in _paths(words, name)]
    return replace(
        step,
        prompt=f"A nudge to {words.node(name)} travels through the graph to {words.node(graph.output)}. "
        "Pick every edge that it travels along.",
        hints=(
            (
                f"Start at {words.node(name)} and follow the arrows. Wherever a value is used twice, "
                "the nudge goes both ways."
            ),
            (
                f"There {'is one path' if count == 1 else f'are {count:,} paths'}, "
                f"over {len(graph.edges_from(name))} edges in all."
            ),
        ),
        working="\n".join(f"- {line}" for line in listed) or f"There are {count:,} paths, all lit on the graph.",
        focus=(name,),
        scope=words.scope,
    )


def shape(words: Words, name: str, step: Step) -> Step:
    key = gradient_key(name, words.scope)
    label, sizes = words.notation.label(key), words.cell(key).shape
    reason = f"A gradient has one number for each entry of {words.node(name)}: how the loss moves when that entry does."
    return replace(
        step,
        prompt=f"What shape is ${label}$?",
        label=r"\text{shape}",
        hints=(reason, f"{words.node(name)} is {describe(sizes)}."),
        graded_hints=1,
        working=f"{reason} So it has the same shape, ${shape_latex(sizes)}$.",
        focus=(name,),
        scope=words.scope,
    )


def writable_formula(words: Words, key: str) -> Expr | None:
    """The formula to teach, if there is one that a student could be expected to write."""
    textbook = words.worked.textbook
    longest = 30 if words.cell(key).shape else 200
    for formula in (textbook.in_full(key), textbook.in_one_step(key)):
        if _can_be_typed(formula) and size(formula) <= longest:
            return formula
    # With no numbers, the formula is all that the lesson has to say about this gradient.
    return formula if _can_be_typed(formula) and not words.worked.solution.has_numbers else None


def _can_be_typed(formula: Expr) -> bool:
    calls = (part for part in walk(formula) if isinstance(part, Call))
    return all(
        operation_of(part).written or part.op == Op.ONEHOT or operands(part, Op.SPREAD)[:1] == (ONE,) for part in calls
    )


def shown_formula(words: Words, name: str, step: Step) -> Step:
    """For a gradient that needs an operation which nobody is expected to type, such as a convolution's."""
    key, notation = gradient_key(name, words.scope), words.notation
    sides = notation.label(key), notation.symbols(words.worked.textbook.in_one_step(key))
    return replace(
        step,
        prompt=f"How does the gradient get back to {words.node(name)}?",
        working=f"{_tensor_idea(words, name)}\n\n{display(*sides)}",
        summary=inline(*sides),
        focus=words.lit(_outgoing(words, name), name),
        scope=words.scope,
    )


def formula(words: Words, name: str, shown: Expr, step: Step, *, by_entries: bool) -> Step:
    key, notation = gradient_key(name, words.scope), words.notation
    label, one_step = notation.label(key), words.worked.textbook.in_one_step(key)
    called = f", which we call ${notation.symbol(key)}$" if key in words.worked.nicknames.values() else ""
    if by_entries:
        idea = _tensor_idea(words, name)
        arriving = [
            f"${notation.label(used)}$ is ${shape_latex(words.cell(used).shape)}$" for used in _arriving(words, name)
        ]
        sizes = f"The result has to be ${shape_latex(words.cell(key).shape)}$" + "".join(
            f", and {each}" for each in arriving
        )
        hints = (idea, f"{sizes}.", display(label, notation.symbols(one_step)))
        working = f"{idea}\n\n{display(label, notation.symbols(one_step), notation.symbols(shown))}"
        edges = _outgoing(words, name)
    else:
        chain = _chain(words, name, whole_paths=True)
        hints = (_IDEA, display(label, notation.symbols(_sum_of_products(chain))), check_yourself(words, key))
        working = (
            f"{_aligned(words, key, chain, in_numbers=False)}\n\nTidied,\n\n{display(label, notation.symbols(shown))}"
        )
        edges = words.graph.edges_from(name)
    return replace(
        step,
        prompt=(
            f"Use the chain rule to write ${label}${called}{', for one example' if words.worked.plan.rows else ''}."
        ),
        label=label,
        hints=tuple(filter(None, hints)),
        # A chain of derivatives would itself be marked right.
        graded_hints=2 if by_entries else 1,
        working=working,
        summary=inline(label, notation.symbol(key), notation.symbols(shown)),
        focus=words.lit(edges, name),
        scope=words.scope,
    )


def number(words: Words, name: str, step: Step) -> Step:
    """A scalar graph: a leaf's gradient along its whole paths, and a gate's from the nodes just after it."""
    key, is_leaf = gradient_key(name, words.scope), words.graph[name].gate is None
    chain, label = _chain(words, name, whole_paths=is_leaf), words.notation.label(key)
    prompt = (
        f"Put the numbers in. What is ${label}$?"
        if is_leaf
        else f"Send the gradient one gate further back. What is ${label}$?"
    )
    near = _sum_of_products(_chain(words, name, whole_paths=False))
    idea = "Take the gradient that has already reached the next gate, and multiply it by the local derivative."
    step = words.in_numbers(
        step, key, near, prompt, idea + (" Do that for each use, and add." if len(chain) > 1 else "")
    )
    shown = words.worked.textbook.in_full(key)
    summary = inline(label, words.notation.symbols(shown), words.notation.result(key)) if is_leaf else step.summary
    edges = words.graph.edges_from(name) if is_leaf else [(name, user) for user in _users(words, name)]
    return replace(
        step, working=_aligned(words, key, chain, in_numbers=True), summary=summary, focus=words.lit(edges, name)
    )


def entries(words: Words, name: str, step: Step) -> Step:
    """A graph with tensors in it."""
    key = gradient_key(name, words.scope)
    formula, label = words.worked.textbook.in_one_step(key), words.notation.label(key)
    prompt = f"In numbers, what {'are the entries of' if words.cell(key).shape else 'is'} ${label}$?"
    step = words.in_numbers(step, key, formula, prompt, _tensor_idea(words, name))
    recap = f"In symbols, ${inline(label, words.notation.symbols(formula))}$." if writable_formula(words, key) else ""
    # With no formula to write, this step is where the idea is met.
    working = step.working if recap else f"{step.hints[0]}\n\n{step.working}"
    return replace(step, recap=recap, working=working, focus=words.lit(_outgoing(words, name), name))


def factor(words: Words, key: str, step: Step) -> Step:
    site = words.cell(key).site
    assert site is not None and site.edge is not None
    prompt = f"Follow one weight through the network, a factor at a time. What is ${words.notation.label(key)}$?"
    idea = "Write out that one entry as an ordinary formula in single numbers, then differentiate it as usual."
    step = words.in_numbers(step, key, words.worked.sheet.formula(key), prompt, idea)
    return replace(step, focus=words.lit(words.line_edges(site.edge[1]), *site.edge))


def entry(words: Words, key: str, step: Step) -> Step:
    formula = words.worked.sheet.formula(key)
    step = words.in_numbers(
        step, key, formula, f"Chain the factors together. What is ${words.notation.label(key)}$?", _IDEA
    )
    chain = [[part for part in walk(path) if isinstance(part, Ref)] for path in operands(formula, Op.ADD) or [formula]]
    name = words.cell(key).node
    return replace(
        step, working=_aligned(words, key, chain, in_numbers=True), focus=words.lit(words.graph.edges_from(name), name)
    )


def _users(words: Words, name: str) -> list[str]:
    return [user for user in words.graph.users[name] if user in words.graph.active]


def _outgoing(words: Words, name: str) -> list[Edge]:
    """The edges from a node to the next nodes that have names."""
    edges, pending = [], [name]
    while pending:
        source = pending.pop()
        edges += [(source, user) for user in _users(words, source)]
        pending += [user for user in _users(words, source) if not words.graph[user].named]
    return list(dict.fromkeys(edges))


def _arriving(words: Words, name: str) -> list[str]:
    gates = [gate for _, gate in _outgoing(words, name) if words.graph[gate].named]
    return [key for key in (gradient_key(gate, words.scope) for gate in dict.fromkeys(gates)) if words.cell(key).shape]


def _tensor_idea(words: Words, name: str) -> str:
    gates = [words.graph[user] for user in _users(words, name)]
    if any(gate.name in words.worked.textbook.fused for gate in gates):
        return (
            "Take the softmax and the cross-entropy together. The loss divides by each probability and the softmax "
            "multiplies by it again, so no Jacobian is left: only how far each probability is from its target."
        )
    ideas = [operation_of(gate.gate).backward_idea for gate in gates if gate.gate]
    if any(
        gate.gate and operation_of(gate.gate).elementwise and gate.shape != words.graph[name].shape for gate in gates
    ):
        ideas.append(f"{words.node(name)} was broadcast, so add up the gradients of its copies.")
    if len(gates) > 1:
        ideas.append(f"{words.node(name)} is used more than once, so add what each use sends back.")
    return " ".join(dict.fromkeys(filter(None, ideas))) or _IDEA


def _paths(words: Words, name: str) -> list[list[Edge]]:
    if words.graph.count_paths(name) > MAX_PATHS:
        return []
    found = list(words.graph.paths(name))
    return found if all(len(path) <= MAX_PATH_LENGTH for path in found) else []


def _chain(words: Words, name: str, *, whole_paths: bool) -> list[list[Ref]]:
    """For each path, its factors, from the output back."""
    graph, scope = words.graph, words.scope
    chain = []
    for path in (whole_paths and _paths(words, name)) or [[(name, user)] for user in _users(words, name)]:
        end = path[-1][1]
        arriving = [Ref(gradient_key(end, scope))] if end != graph.output or graph.outside_loss else []
        chain.append([*arriving, *(Ref(local_key(gate, source, scope)) for source, gate in reversed(path))])
    return chain


def _sum_of_products(chain: list[list[Ref]]) -> Expr:
    return combine("add", *(combine("multiply", *factors) for factors in chain))


def _aligned(words: Words, key: str, chain: list[list[Ref]], *, in_numbers: bool) -> str:
    """For each path, three lines in columns: the derivatives, their local forms, and their values. Then the sum."""
    notation, sheet = words.notation, words.worked.sheet
    if not chain:
        return f"Nothing that leads to the output uses it, so ${notation.label(key)} = 0$."
    if len(chain) > 2 * MAX_PATHS:
        return display(
            notation.label(key),
            notation.symbols(_sum_of_products(chain[:3])) + r" + \cdots",
            notation.result(key) if in_numbers else "",
        )
    blocks, totals = [], []
    for n, factors in enumerate(chain, 1):
        forms = [
            words.worked.textbook.in_full(factor.key) if sheet[factor.key].role == "local" else factor
            for factor in factors
        ]
        rows = [
            (r"\cdot", [notation.label(factor.key) for factor in factors]),
            (r"\cdot", list(map(notation.factor, forms))),
        ]
        rows += [(r"\times", [notation.factor(factor, in_numbers=True) for factor in factors])] if in_numbers else []
        if sheet[factors[0].key].label == sheet[key].label:  # Beside the output, the first row would say nothing.
            rows = rows[1:]
        lines = ["= & " + f" & {sign} & ".join(rf"\displaystyle {cell}" for cell in cells) for sign, cells in rows]
        head = notation.label(key) if len(chain) == 1 else rf"\text{{path {n}}}"
        body = r" \\ & ".join(dict.fromkeys(lines))
        blocks.append(rf"$$\begin{{array}}{{r{'cc' * len(factors)}}}\displaystyle {head} & {body}\end{{array}}$$")
        if in_numbers:
            product = words.worked.number_of(combine("multiply", *factors))
            text = numeral_latex(rounded(product, notation.figures))
            totals.append(f"({text})" if product < 0 and n > 1 else text)
    if len(chain) > 1:
        totals = totals or [rf"\text{{path {n}}}" for n in range(1, len(chain) + 1)]
    if in_numbers or len(chain) > 1:
        blocks.append(
            display(
                notation.label(key), " + ".join(totals) * (len(chain) > 1), notation.result(key) if in_numbers else ""
            )
        )
    return "\n\n".join(blocks)
