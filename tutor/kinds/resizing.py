"""`kind: architecture`, with other sizes under "New numbers" and a picture of the first layer's connections."""

from dataclasses import replace
from typing import Literal

from tutor.kinds import architecture
from tutor.kinds.architecture.schema import Architecture, network_of
from tutor.kinds.spec import Draw, Kind, refuse
from tutor.lesson.lesson import Part
from tutor.lesson.worked import Worked

MOST_DRAWN_INPUTS = 16


class Resizable(Architecture):
    vary: list[Literal["input", "units"]] = []
    view: Literal["volumes", "connections"] = "volumes"


def resized(spec: Resizable, draw: Draw) -> Resizable:
    """Inputs only grow, so every window still fits. A network's last layer keeps its number of classes."""
    if not draw.fresh:
        return spec
    rng, network, sizes = draw.rng(f"sizes/{spec.id}"), network_of(spec), list(spec.input)
    if "input" in spec.vary:
        more, channel = rng.randint(1, max(max(sizes) // 2, 3)), len(sizes) - 1 if network.channels_last else 0
        sizes = [size + more * (axis != channel or len(sizes) == 1) for axis, size in enumerate(sizes)]
    texts = list(spec.layers)
    for n, layer in enumerate(network.layers[:-1] or network.layers) if "units" in spec.vary else ():
        if layer.units:
            texts[n] = str(replace(layer, units=rng.randint(layer.units // 2 + 2, 2 * layer.units + 2)))
    return spec.model_copy(update={"input": sizes, "layers": texts})


def teach(spec: Resizable, worked: Worked, draw: Draw) -> Part:
    part = architecture.KIND.teach(resized(spec, draw), worked, draw)
    part = replace(part, data={**part.data, "varies": bool(spec.vary)})
    if spec.view == "volumes":
        return part
    if len(spec.input) != 2 or max(spec.input) > MOST_DRAWN_INPUTS or not network_of(spec).layers[0].window:
        message = f"Connections are drawn for a first layer that slides along at most {MOST_DRAWN_INPUTS} inputs."
        raise refuse(message, "view")
    return replace(part, figures=("connections", *part.figures))


KIND = Kind(Resizable, lambda spec, draw: architecture.KIND.work(resized(spec, draw), draw), teach)
