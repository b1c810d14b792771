"""Small graphs made to order, in which one skill comes up several times."""

import random

# For each skill, lines that call on it. h is the line before, w a new weight, and early an earlier node.
_LINES = {
    "chain-rule": ("{h}^2", "sigmoid({h})", "tanh({h})", "{w} / {h}"),
    "product-rule": ("{w} * {h}", "{h} * {w} * x"),
    "sum-rule": ("{h} + {w}", "{w} - {h}", "{h} - {w}", "-{h}"),
    "power-rule": ("{h}^2", "{h}^3", "{w} / {h}", "{h} / {w}"),
    "switches": ("relu({h})", "max({h}, {w})", "min({h}, {w})"),
    "adding-paths": ("{h} * {early}", "{h} + {early}^2", "{early} - {w} * {h}"),
    "sigmoid-slope": ("sigmoid({h})",),
    "exp-and-log": ("exp({h})", "log({h})"),
    "tanh-slope": ("tanh({h})",),
}
_BETWEEN = ("{w} * {h}", "{h} + {w}", "{w} * {h}")
GENERATED = frozenset(_LINES)


def generate(skill: str, rng: random.Random) -> dict[str, str]:
    """The fields of "Your own function". Its numbers say only what size the drawn ones should be."""
    own = _LINES[skill]
    shapes = ["{w} * x", rng.choice(own), rng.choice(_BETWEEN), rng.choice(own), rng.choice((*own, *_BETWEEN))]
    names, weights, lines = "abcdf", list[str](), []
    for position, (name, shape) in enumerate(zip(names, shapes, strict=True)):
        if "{w}" in shape:
            weights.append(f"w{len(weights) + 1}")
        early = names[0] if position == 1 else rng.choice(["w1", *names[: max(position - 1, 0)]])
        early = "w1" if early == names[position - 1] else early
        lines.append(f"{name} = {shape.format(h=names[position - 1], w=weights[-1], early=early)}")
    signs = [1 if skill == "exp-and-log" else rng.choice((1, 1, -1)) for _ in weights]
    sizes = [sign * rng.choice((0.6, 0.8, 1.2)) for sign in signs]
    return {
        "title": "A practice graph",
        "model": "\n".join(lines),
        "inputs": "x = 1.5",
        "parameters": ", ".join(f"{name} = {size}" for name, size in zip(weights, sizes, strict=True)),
        "rate": "",
    }
