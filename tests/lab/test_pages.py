"""The lab's pages, with no JavaScript."""

import html
import io
import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest

from tests.lab.support import LINEAR, start, text_of, trained, work_through_queue, worker_of
from tests.support import Student
from tutor.store.runs import RunStore
from tutor.store.tables import now
from tutor.training import idx
from tutor.training.data import held_out

GOAL = (
    "title: Digits\nkind: training\ngoal: 0.85\ndesign: dense\nlayers: [flatten, dense(10)]\nepochs: 7\nstarter: "
    "{epochs: 1}"
)


@pytest.fixture
def goal(student, problems):
    """The fields that tie a run to a goal step."""
    (problems / "digits.yaml").write_text(GOAL)
    return {"attempt": student.open("digits").rpartition("/")[2], "step": 0}


def verdicts(app, goal):
    return [response.verdict for response in app.extensions["tutor"].store.responses(goal["attempt"])]


def epochs_of_example(student, goal):
    """The worked design is withheld until the step is finished."""
    page = student.get(f"/lab?attempt={goal['attempt']}&step=0&example=1")
    return re.search(r'value="(\d+)"\s+id="epochs"', page.text)[1]


def test_shapes_and_counts_are_shown_as_far_as_the_layers_fit(student):
    def preview(layers):
        return text_of(student.post("/lab/preview", **LINEAR | {"layers": layers}))

    assert "All parameters 115,730" in preview("conv2d(20, kernel=5)\r\nflatten\r\ndense(10)")
    broken = preview("conv2d(20, kernel=5)\ndense(10)")
    assert "20×24×24 520" in broken and "Layer 2: dense needs a vector" in broken


def test_a_refused_form_keeps_what_was_typed_as_text(student):
    response = start(student, layers="</textarea><script>", rate='"><b>')
    assert response.status_code == 422
    assert "&lt;/textarea&gt;&lt;script&gt;" in response.text
    assert "<script>" not in response.text and "<b>" not in response.text
    assert "Your runs" not in student.get("/lab").text


def test_a_form_sent_twice_is_one_run_and_a_fourth_must_wait(app, student):
    worker_of(app).announce()
    paths = [start(student, ticket=ticket).request.path for ticket in "aabc"]
    assert len(set(paths)) == 3
    assert "Waiting behind 2 runs" in student.get(paths[-1]).text
    assert start(student, ticket="d").status_code == 429
    assert "stopped before it began" in student.post(f"{paths[0]}/stop").text


def test_a_goal_is_marked_from_the_servers_own_run(app, student, goal):
    assert epochs_of_example(student, goal) == "1"
    student.respond(1, "Run 1")
    assert "Goal not reached" in student.get(trained(app, student, **goal, rate="0.0001")).text
    assert "and the goal is 85%" in student.get(student.attempt).text
    assert "Goal reached" in student.get(trained(app, student, **goal, epochs="3")).text
    assert verdicts(app, goal) == ["invalid", "wrong", "correct"]
    assert epochs_of_example(student, goal) == "7"


def test_a_goal_sets_the_data_and_the_kind_of_network(app, student, goal):
    assert "would not count" in start(student, **goal, layers="conv2d(10, 28), flatten").text
    assert "The small MNIST split" in start(student, **goal, data="mnist").text


def test_a_diverged_run_has_advice_and_is_no_try_at_the_goal(app, student, goal):
    page = student.get(trained(app, student, **goal, layers="flatten, dense(30), dense(10)", rate="50"))
    assert "Diverged" in page.text and "Try a tenth of the rate" in page.text
    assert student.get(f"{page.request.path}/weights.npz").status_code == 404
    assert verdicts(app, goal) == []


def test_a_goal_must_be_ones_own_and_open(app, student, goal):
    assert start(Student(app), **goal).status_code == 404
    assert start(student, **goal | {"step": 1}).status_code == 404
    assert start(student, attempt=student.open("mnist-cnn").rpartition("/")[2], step=5).status_code == 404


def test_all_of_mnist_is_downloaded_only_on_request(app, student, mirror):
    assert "Tick the box" in start(student, data="mnist").text
    work_through_queue(app)
    assert mirror == []
    assert "Finished" in student.get(trained(app, student, data="mnist", download="on")).text
    assert "Finished" in student.get(trained(app, student, data="mnist", seed="2")).text
    assert len(mirror) == 4


def test_each_worker_needs_its_own_mnist(app, student, mirror, tmp_path):
    trained(app, student, data="mnist", download="on")
    waiting = start(student, data="mnist", seed="2").request.path
    worker_of(app, "newcomer", tmp_path / "another machine").train_waiting_runs()
    assert "does not have all of MNIST" in student.get(waiting).text
    assert "Tick the box" in start(student, data="mnist", seed="3").text
    assert len(mirror) == 4


def test_the_lab_says_when_no_worker_is_running(app, student, monkeypatch):
    pages = "/lab", start(student).request.path

    def warnings():
        return ["No training worker" in student.get(page).text for page in pages]

    assert warnings() == [True, True]
    worker_of(app).announce()
    assert warnings() == [False, False]
    monkeypatch.setattr("tutor.store.workers.now", lambda: now() + timedelta(minutes=1))
    assert warnings() == [True, True]


def test_a_run_names_a_damaged_file(app, student, idx_folder, monkeypatch):
    monkeypatch.setenv("BACKPROP_TUTOR_MNIST", str(idx_folder))
    (idx_folder / "train-images-idx3-ubyte.gz").write_bytes(b"spoilt")
    worker_of(app).announce()
    assert "train-images-idx3-ubyte.gz is damaged" in student.get(trained(app, student, data="mnist")).text


def test_a_finished_run_can_be_explored_by_its_owner_alone(app, student):
    path = trained(
        app, student, layers="conv2d(4, 5), relu, maxpool2d(4), flatten, dense(20), tanh, dense(10)", dropout="0.1"
    )
    for query in ("", "?image=3&layer=W5&entry=2,7", "?layer=W8"):
        assert "They agree" in student.get(path + query).text
    errors = text_of(student.get(f"{path}/inside?image=10000&layer=b1&entry=4,0,0,0"))
    assert "numbered from 0 to 9999" in errors and "the last is 3, 0, 4, 4" in errors
    one = student.post(f"{path}/drawing", strokes=json.dumps([[[140, 30], [135, 250]]]))
    assert "Read as 1" in text_of(one)
    for strokes in ("", "[]", "[[]]", "[[[1e999, 0]]]", "[[[NaN, 0]]]", json.dumps([[[0, 0]] * 1001])):
        assert student.post(f"{path}/drawing", strokes=strokes).status_code == 400
    with np.load(io.BytesIO(student.get(f"{path}/weights.npz").data)) as arrays:
        assert arrays["0.weight"].shape == (4, 1, 5, 5) and arrays["7.bias"].shape == (10,)
    stranger = Student(app)
    assert {stranger.get(path + end).status_code for end in ("", "/progress", "/inside", "/weights.npz")} == {404}
    assert stranger.post(f"{path}/stop").status_code == 404


@pytest.mark.parametrize(
    "layers",
    [
        "flatten, dense(3, weights=0), relu, dense(10, weights=0, bias=False)",
        "avgpool2d(4), flatten, dense(10), sigmoid",
        "conv2d(10, 28), flatten",
    ],
)
def test_odd_networks_have_a_page_too(app, student, layers):
    page = student.get(trained(app, student, layers=layers))
    assert "Follow one weight" in page.text
    assert ("hardly better than guessing" in page.text) == ("weights=0" in layers)


def test_runs_are_compared_and_copied(app, student):
    first, second = (trained(app, student, rate=rate).rpartition("/")[2] for rate in ("0.01", "0.02"))
    page = student.get(f"/lab/runs/compare?run={first}&run={second}")
    assert len(set(re.findall(r"[\d.]+% on the test", page.text))) == 2
    assert student.get(f"/lab/runs/compare?run={first}").status_code == 400
    assert 'value="0.02"' in student.get(f"/lab?from={second}").text


@pytest.mark.pytorch
def test_the_downloaded_weights_score_the_same_in_pytorch(app, student, tmp_path, monkeypatch):
    path = trained(app, student, layers="conv2d(4, 5), relu, maxpool2d(2), flatten, dense(10)", dropout="0.1")
    page, names, test = student.get(path), {}, held_out()
    (tmp_path / "run-1.npz").write_bytes(student.get(f"{path}/weights.npz").data)
    monkeypatch.chdir(tmp_path)
    exec(html.unescape(re.search(r'data-copy="([^"]+)"', page.text)[1]), names)  # noqa: S102
    said = names["model"](names["torch"].tensor(test.images)[:, None] / 255).argmax(1).numpy()
    assert f"{np.mean(said == test.labels):.2%} of the 10,000" in text_of(page)


def goal_in_form(page):
    found = re.search(r'name="attempt" value="([^"]+)"', page.text)
    return found and found[1]


def test_training_again_counts_for_the_lesson_that_is_open(app, student, goal):
    run = student.get(trained(app, student, **goal, rate="0.0001"))
    your_runs = html.unescape(re.search(r'href="([^"#]+)#earlier"', run.text)[1])
    assert goal_in_form(student.get(your_runs)) == goal["attempt"]
    restarted = student.post(f"{student.attempt}/again", numbers="original").request.path.rpartition("/")[2]
    assert goal_in_form(student.get(your_runs)) == restarted != goal["attempt"]


def test_the_design_that_is_shown_can_be_trained(student, goal):
    page = student.respond(1, action="reveal")
    form = student.get(html.unescape(re.search(r'href="([^"]+)">Train this design', page.text)[1]))
    assert re.search(r'value="7"\s+id="epochs"', form.text)


def test_a_bad_setting_does_not_hide_a_bad_layer(student):
    preview = text_of(student.post("/lab/preview", **LINEAR | {"layers": "dense(10)", "rate": "fast"}))
    assert "Layer 1: dense needs a vector" in preview and "Rate must be" in preview


def test_divergence_from_large_initial_weights_is_not_blamed_on_the_rate(app, student):
    page = text_of(student.get(trained(app, student, layers="flatten\ndense(64, weights=100)\ndense(10)")))
    assert "initial weights are too large" in page and "tenth of the rate" not in page


def test_a_run_that_ended_early_says_how_far_it_got_and_is_no_miss(app, student, goal):
    path = start(student, **goal, epochs="100").request.path
    runs = RunStore(app.extensions["tutor"].store.database)
    runs.report(runs.claim_next("test").id, epochs_done=10, status="interrupted", message="The server stopped.")
    assert "100 epochs planned and 10 done" in student.get("/lab").text
    page = student.get(path).text
    assert "does not count as a miss" in page and "Goal not reached" not in page


def test_feature_maps_say_when_there_are_more_layers(app, student):
    layers = "flatten\n" + "dense(12)\nrelu\n" * 5 + "dense(10)"
    assert "the first 4 of 5 layers" in student.get(trained(app, student, layers=layers)).text


@pytest.mark.parametrize("name", ["train-images-idx3-ubyte.gz", "train-images-idx3-ubyte"])
def test_a_damaged_copy_of_mnist_can_be_fetched_again(app, student, mirror, name):
    trained(app, student, data="mnist", download="on")
    worker = worker_of(app)
    (worker.mnist_folder / "train-images-idx3-ubyte.gz").unlink()
    (worker.mnist_folder / name).write_bytes(b"spoilt")
    worker.announce()
    assert "Tick the box" in start(student, data="mnist", seed="2").text
    assert "Finished" in student.get(trained(app, student, data="mnist", seed="2", download="on")).text


def test_a_stalled_download_shows_its_progress_and_can_be_stopped(app, student, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as background:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(idx, "ADDRESS", f"http://127.0.0.1:{listener.getsockname()[1]}/")
        path = start(student, data="mnist", download="on").request.path
        working = background.submit(work_through_queue, app)
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 4096\r\n\r\n" + bytes(1024))
            while "file 1 of 4, 25%" not in student.get(path).text and not working.done():
                time.sleep(0.1)
            student.post(f"{path}/stop")
            working.result()
    assert "stopped while MNIST was being downloaded" in student.get(path).text
