"""What a network will take in time and memory, from its shapes alone. Nothing is allocated."""

from math import ceil, prod

from tutor.layers.layer import Layer
from tutor.layers.network import Network
from tutor.training.data import Source
from tutor.training.model import parameter_count

MAX_THREADS = 4
SCORED_AT_ONCE = 32
# Fitted to runs on two cores, so that a refusal is the same on every machine.
_SECONDS_A_MULTIPLY_ADD, _SECONDS_AN_ENTRY, _SECONDS_AN_UPDATE, _SECONDS_A_LAYER = 4.2e-11, 1.2e-9, 1.5e-9, 4e-5


def multiply_adds(network: Network) -> int:
    """In one image's forward pass. Each weight is used once at every position of its layer's output."""
    layers = zip(network.layers, network.shapes, network.shapes[1:], strict=False)
    return sum(layer.parameters(taken)[0] * prod(made[1:]) * _gaps(layer) for layer, taken, made in layers)


def _gaps(layer: Layer) -> int:
    """A dilated kernel is multiplied as one with rows of zeros."""
    return layer.window.dilation[0] if layer.window else 1


def _entries(network: Network) -> int:
    """How many numbers one image's forward pass writes."""
    count = sum(map(prod, network.shapes))
    for layer, taken, made in zip(network.layers, network.shapes, network.shapes[1:], strict=False):
        if layer.window and layer.units:
            rows, columns = layer.window.padded(taken[1:])
            count += taken[0] * rows * (columns + layer.window.size[1] * made[2]) + prod(made)
        elif layer.window and (layer.name != "maxpool2d" or layer.window.size != layer.window.stride):
            count += 4 * prod(layer.window.size) * prod(made)
    return count


def seconds(network: Network, source: Source, batch: int, epochs: int) -> float:
    an_image = _SECONDS_A_MULTIPLY_ADD * multiply_adds(network) + _SECONDS_AN_ENTRY * _entries(network)
    a_step = _SECONDS_AN_UPDATE * parameter_count(network) + _SECONDS_A_LAYER * len(network.layers)
    # Scoring an image takes about a third as long as learning from it.
    images = epochs * (source.train + source.validation / 3) + 10_000 / 3
    return images * an_image + epochs * ceil(source.train / batch) * a_step


def megabytes(network: Network, batch: int) -> float:
    """Generous: the backward pass, the most threads, Adam's working, and measuring the gradients."""
    images = 3 * batch + MAX_THREADS * SCORED_AT_ONCE
    # A convolution's gradient is found for each row of outputs, and then added up.
    layers = zip(network.layers, network.shapes, network.shapes[1:], strict=False)
    by_row = sum(
        layer.parameters(taken)[0] * _gaps(layer) * (made[1] + 4) for layer, taken, made in layers if layer.window
    )
    return 4e-6 * (images * _entries(network) + (20 + MAX_THREADS) * parameter_count(network) + MAX_THREADS * by_row)
