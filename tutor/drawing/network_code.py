"""A list of layers as PyTorch and as Keras code."""

from dataclasses import replace

from tutor.engine.layers import Layer, Network, keras_layers, sizes_text, written_shape


def as_torch(network: Network) -> str:
    layers = []
    for layer, shape in zip(network.layers, network.shapes, strict=False):
        if (window := layer.window) and _is_padded_past_half(layer):
            # From the last axis to the first, each side in turn.
            sides = tuple(pad for pad in reversed(window.padding) for _ in range(2))
            layers.append(f"nn.ZeroPad{layer.type.axes}d({sizes_text(sides)})")
            layer = replace(layer, window=replace(window, padding=(0,) * layer.type.axes))
        layers.append(_torch_layer(layer, shape[0]))
        if layer.activation:
            layers.append(_torch_layer(Layer(layer.activation), layer.units))
    comment = f"# Each input is {network.input}" + ": PyTorch puts channels first." * (len(network.input) > 1)
    return "\n".join(
        ["from torch import nn", "", comment, "model = nn.Sequential(", *(f"    {layer}," for layer in layers), ")", ""]
    )


def _is_padded_past_half(layer: Layer) -> bool:
    """PyTorch's pools refuse padding of more than half their window."""
    if layer.window is None or layer.type.family != "pool":
        return False
    return any(2 * pad > size for pad, size in zip(layer.window.padding, layer.window.size, strict=True))


def _torch_layer(layer: Layer, inputs: int) -> str:
    args = [str(inputs), str(layer.units)] if layer.units else []
    if window := layer.window:
        args.append(f"kernel_size={sizes_text(window.size)}")
        args += [f"stride={sizes_text(window.stride)}"] * (window.stride != layer.usual_stride)
        args += [f"padding={sizes_text(window.padding)}"] * any(window.padding)
        args += [f"dilation={sizes_text(window.dilation)}"] * (max(window.dilation) > 1)
    args += ["bias=False"] * (not layer.bias) + ["dim=1"] * (layer.name == "softmax")
    args += [f"{float(layer.rate):g}"] * (layer.type.family == "dropout")
    return f"nn.{layer.type.torch}({', '.join(args)})"


def as_keras(network: Network) -> str:
    lines = [f"keras.Input({written_shape(network.input, channels_last=True)})"]
    lines += [f"layers.{line}" for layer in network.layers for line in keras_layers(layer)]
    comment = ["# Keras puts channels last."] * (len(network.input) > 1)
    return "\n".join(
        [
            "import keras",
            "from keras import layers",
            "",
            *comment,
            "model = keras.Sequential([",
            *(f"    {line}," for line in lines),
            "])",
            "",
        ]
    )
