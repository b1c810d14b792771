"""Other sizes for a network, under "New numbers"."""

from dataclasses import replace

from tutor.kinds.architecture.schema import Architecture, network_of
from tutor.kinds.spec import Draw


def resized(spec: Architecture, draw: Draw) -> Architecture:
    """Inputs only grow, so every window still fits. A network's last layer keeps its number of classes."""
    if not draw.fresh:
        return spec
    rng, network, sizes = draw.rng(f"sizes/{spec.id}"), network_of(spec), list(spec.input)
    if "input" in spec.vary:
        more, channel = rng.randint(1, max(max(sizes) // 2, 3)), len(sizes) - 1 if network.channels_last else 0
        sizes = [size + more * (axis != channel or len(sizes) == 1) for axis, size in enumerate(sizes)]
    # In our own spelling, which does not state the size of a layer's input.
    texts = list(map(str, network.layers))
    if "units" in spec.vary:
        for n, layer in enumerate(network.layers[:-1] or network.layers):
            if layer.units:
                texts[n] = str(replace(layer, units=rng.randint(layer.units // 2 + 2, 2 * layer.units + 2)))
    return spec.model_copy(update={"input": sizes, "layers": texts})
