"""Gradients of random dense networks as small trees, and a printer for each notation that courses use."""

from dataclasses import dataclass

# A tree is a name, or (operation, *arguments). Vectors are columns.
GRADIENTS = {
    "paper": ["∂L/∂{}", "δ_{}", "dL/d{}"],
    "latex": [r"\frac{{\partial L}}{{\partial {}}}", r"\bar{{{}}}", r"\overline{{{}}}", r"\delta_{{{}}}"],
    "numpy": ["d{}", "{}.grad", "grad_{}", "dL_d{}"],
    "matlab": ["d{}", "dLd{}"],
    "indexes": ["d{}", r"\bar{{{}}}"],
}
SPELLINGS = {
    "paper": {"matmul": "{} {}", "times": "{} ⊙ {}", "outer": "{} {}ᵀ", "T": "{}ᵀ", "square": "{}²", "rows": "1ᵀ {}"},
    "latex": {
        "matmul": r"{} \, {}",
        "times": r"{} \odot {}",
        "outer": r"{} {}^\top",
        "T": "{}^{{T}}",
        "square": "{}^{{2}}",
        "rows": r"\sum_i {}",
    },
    "numpy": {
        "matmul": "{}.dot({})",
        "times": "{} * {}",
        "outer": "{}[:, None] * {}[None, :]",
        "T": "{}.T",
        "square": "{}**2",
        "rows": "np.sum({}, axis=0)",
    },
    "matlab": {
        "matmul": "{} * {}",
        "times": "{} .* {}",
        "outer": "{} * {}'",
        "T": "{}'",
        "square": "{}.^2",
        "rows": "sum({}, 1)",
    },
}


@dataclass
class Network:
    text: str
    # By step key.
    gradients: dict
    ranks: dict

    def __repr__(self):
        return self.text


def network(rng):
    """Equal sizes are the hard case, since then every kind of product fits."""
    is_batch, depth = rng.random() < 0.5, rng.randint(1, 2)
    sizes = rng.choice([["D", "K", "M", "C"], [2, 2, 2, 2], [3, 2, 2, 3]])
    rows = [rng.choice(["N", 2]) if isinstance(sizes[0], str) else 2] if is_batch else []
    lines, parameters, inputs, derivatives = [], {}, ["x"], []
    for n in range(1, depth + 2):
        shape = [sizes[n - 1], sizes[n]] if is_batch else [sizes[n], sizes[n - 1]]
        parameters |= {f"W{n}": {"shape": shape}, f"b{n}": {"shape": [sizes[n]]}}
        lines.append(f"z{n} = {inputs[-1]} @ W{n} + b{n}" if is_batch else f"z{n} = W{n} @ {inputs[-1]} + b{n}")
        if n <= depth:
            activation, h = rng.choice(["sigmoid", "tanh"]), f"h{n}"
            lines.append(f"{h} = {activation}(z{n})")
            inputs.append(h)
            derivatives.append(
                ("minus", "1", ("square", h)) if activation == "tanh" else ("times", h, ("minus", "1", h))
            )
    lines.append(f"L = sum((z{depth + 1} - t)^2) / 2")
    given = {"x": {"shape": [*rows, sizes[0]]}, "t": {"shape": [*rows, sizes[depth + 1]]}}
    text = "title: T\nmodel: |\n" + "".join(f"  {line}\n" for line in lines)
    gradients, arriving = {}, ("minus", f"z{depth + 1}", "t")
    for n in range(depth + 1, 0, -1):
        if rng.random() < 0.4:
            arriving = ("grad", f"z{n}")
        x = inputs[n - 1]
        gradients[f"formula/W{n}"] = ("matmul", ("T", x), arriving) if is_batch else ("outer", arriving, x)
        gradients[f"formula/b{n}"] = ("rows", arriving) if is_batch else arriving
        if n > 1:
            back = ("matmul", arriving, ("T", f"W{n}")) if is_batch else ("matmul", ("T", f"W{n}"), arriving)
            arriving = ("times", *rng.sample([back, derivatives[n - 2]], 2))
            gradients[f"formula/h{n - 1}"], gradients[f"formula/z{n - 1}"] = back, arriving
    ranks = {key: 2 if "W" in key else 1 if "b" in key else 1 + is_batch for key in gradients}
    return Network(f"{text}inputs: {given}\nparameters: {parameters}\n", gradients, ranks)


def printed(tree, notation, rng, rank):
    if notation == "indexes":
        fresh = (letter for letter in "klmnpqrs")
        return _in_indexes(tree, "ij"[:rank], fresh, rng)
    return _printed(tree, notation, rng)


def _printed(tree, notation, rng):
    if isinstance(tree, str):
        return f"{tree[0]}_{{{tree[1]}}}" if notation == "latex" and tree[1:] else tree
    operation, *args = tree
    if operation == "grad":
        return rng.choice(GRADIENTS[notation]).format(args[0])
    texts = []
    for position, arg in enumerate(args):
        text = _printed(arg, notation, rng)
        is_tight = isinstance(arg, str) or (arg[0] == "T" and operation == "matmul")
        # MATLAB's products share one level, and go from left to right.
        leads = notation == "matlab" and position == 0 and operation in ("matmul", "times", "outer")
        texts.append(text if is_tight or (leads and arg[0] != "minus") else f"({text})")
    return {**SPELLINGS[notation], "minus": "{} - {}"}[operation].format(*texts)


def _in_indexes(tree, letters, fresh, rng):
    if isinstance(tree, str):
        return tree if tree == "1" else rng.choice([f"{tree}_{{{letters}}}", f"{tree}[{', '.join(letters)}]"])
    operation, *args = tree

    def entry(arg, its_letters):
        return f"({_in_indexes(arg, its_letters, fresh, rng)})"

    if operation == "grad":
        return rng.choice(GRADIENTS["indexes"]).format(args[0]) + f"_{{{letters}}}"
    if operation == "T":
        return entry(args[0], letters[::-1])
    if operation == "square":
        return entry(args[0], letters) + "^2"
    if operation in ("minus", "times"):
        return (" - " if operation == "minus" else " ").join(entry(arg, letters) for arg in args)
    if operation == "outer":
        return f"{entry(args[0], letters[0])} {entry(args[1], letters[1])}"
    inner = next(fresh)
    if operation == "rows":
        return f"Σ_{inner} {entry(args[0], inner + letters)}"
    return rf"\sum_{{{inner}}} {entry(args[0], letters[0] + inner)} {entry(args[1], inner + letters[1:])}"
