import pytest

from tests.support import bundled, lesson_of, mark, messages_of, numbers_of
from tutor.drawing.network_code import as_keras
from tutor.layers.syntax import read_layer, read_layers
from tutor.lesson.marking import Marker

BLOCKS = [(64, 2), (128, 2), (256, 3), (512, 3), (512, 3)]
VGG_LAYERS = [layer for width, n in BLOCKS for layer in [f"conv2d({width}, 3, padding=1)"] * n + ["maxpool2d(2)"]]
AVERAGE = "title: T\nkind: design\ninput: [3, 4, 4]\noutput: [1, 4, 4]\nusing: [conv]\ncomputes: mean(x, axis=0)"


def network(shape, layers, channels="first"):
    return f"title: T\nkind: architecture\nchannels: {channels}\ninput: {shape}\nlayers: {layers}"


def test_vgg16_has_its_published_count_and_receptive_field():
    numbers = numbers_of(network([3, 224, 224], [*VGG_LAYERS, "flatten", "dense(4096)", "dense(4096)", "dense(1000)"]))
    assert (numbers["params/total"], numbers["field/18"]) == (138_357_544, 212)


def test_the_digit_classifier():
    numbers = bundled("mnist-shapes").parts[2].worked.solution.numbers
    assert [numbers[f"params/{n}"] for n in (1, 4, 8, 10, "total")] == [520, 25_050, 400_500, 5_010, 431_080]


def test_channels_last_turns_every_shape_round():
    text = network([9, 12, 3], ["conv2d(5, kernel=(2, 3), stride=(1, 2), dilation=2, bias=False)"], "last")
    assert numbers_of(text)["shape/1"].tolist() == [7, 4, 5]
    assert numbers_of(text)["params/1"] == 90
    assert [mark(text, "shape/1", shape).verdict for shape in ("7, 4, 5", "5x7x4", "7x4")] == [
        "correct",
        "invalid",
        "wrong",
    ]


def test_a_count_follows_from_a_wrong_shape():
    text = network([2, 6], ["conv1d(3, 2)", "flatten", "dense(4)"])
    assert mark(text, "params/3", "12 * 4 + 4", {"shape/1": "3x4"}).verdict == "follows"


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ("conv2d(4)", "needs its kernel"),
        ("convv2d(4, 3)", "Did you mean conv2d?"),
        ("dense(3)", "flatten"),
        ("maxpool2d(0)", "at least 1"),
    ],
)
def test_a_bad_layer_is_explained(layer, words):
    (message,) = messages_of(network([1, 8, 8], [layer]))
    assert words in message.text


def test_every_unreadable_layer_is_reported():
    assert len(messages_of(network([1, 8, 8], ["conv2d(4)", "relu", "dens(3)"]))) == 2


def test_layers_read_back_as_they_are_printed():
    layers = read_layers(
        "Conv2D(filters=8, kernel_size=(3, 1), strides=2) -> nn.ReLU(), dropout(0.25)\navgpool2d(2, 1)"
    )
    assert [read_layer(str(each.layer)).layer for each in layers] == [each.layer for each in layers]
    assert str(layers[0].layer) == "conv2d(8, kernel=(3, 1), stride=2)"


def test_keras_code_pads_as_keras_does():
    code = as_keras(
        lesson_of(network([3, 8, 8], ["conv2d(4, 3, padding=same)", "conv2d(4, 3, 2, 1)"])).parts[0].network
    )
    assert 'Conv2D(4, 3, padding="same"),\n    layers.ZeroPadding2D(1),\n    layers.Conv2D(4, 3, strides=2)' in code
    assert "Input((8, 8, 3))" in code


@pytest.mark.parametrize(
    ("design", "verdict"),
    [
        ("conv2d(50, kernel=5), maxpool2d(2)", "correct"),
        ("conv2d(50, 4), relu, avgpool2d(2)", "correct"),
        ("conv2d(50, 1); maxpool2d(3)", "correct"),
        ("conv2d(50, 3), maxpool2d(2)", "wrong"),
        ("conv2d(50, 13), maxpool2d(2)", "wrong"),
        ("conv2d(50, 9)", "correct"),
        ("conv2d(50, 3), relu, conv2d(50, 3), maxpool2d(2)", "correct"),
        ("conv2d(30, 5), conv2d(50, 5)", "correct"),
        ("flatten, dense(800)", "wrong"),
    ],
)
def test_any_design_that_gives_the_shape_is_right(design, verdict):
    assert Marker(bundled("mnist-shapes")).mark("design/design", design).verdict == verdict


@pytest.mark.parametrize(
    ("design", "verdict"),
    [
        ("conv2d(1, 1, weights=1/3)", "correct"),
        ("conv2d(1, 1, weights=0.333, bias=False)", "correct"),
        ("conv2d(1, 1, weights=0.33)", "invalid"),
        ("conv2d(1, 1, weights=0.34)", "wrong"),
        ("conv2d(1, 1, weights=1)", "wrong"),
        ("conv2d(1, 3, padding=1, weights=1/27)", "wrong"),
        ("conv2d(1, 1, weights=1/3), relu", "wrong"),
        ("conv2d(1, 1)", "invalid"),
    ],
)
def test_a_design_that_must_compute_something_is_run(design, verdict):
    assert mark(AVERAGE, "design", design).verdict == verdict


def test_a_design_says_which_layers_it_takes():
    free = "title: T\nkind: design\ninput: [3, 8, 8]\noutput: [4, 3, 3]\n"
    bound, two = free + "using: [conv, maxpool]", "conv2d(4, 3), conv2d(4, 4)"
    assert "any layers" in lesson_of(free).steps[0].step.prompt and mark(free, "design", two).verdict == "correct"
    for words in (lesson_of(bound).steps[0].step.prompt, mark(bound, "design", two).feedback):
        assert "one convolution, then one max pool" in words
