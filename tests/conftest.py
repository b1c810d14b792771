import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.support import NEURON, Student
from tutor.web import create_app

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=600, phases=[Phase.generate])


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "seeded")


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch):
    """No test touches the real data folder."""
    monkeypatch.setenv("BACKPROP_TUTOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def problems(tmp_path):
    folder = tmp_path / "problems"
    folder.mkdir()
    (folder / "neuron.yaml").write_text(NEURON + "stages: [forward, chain, update, result]\n", encoding="utf-8")
    return folder


@pytest.fixture
def app(data_home, problems):
    app = create_app(data_home, (problems,))
    app.testing = True
    return app


@pytest.fixture
def student(app):
    return Student(app)
