"""Behind a proxy, and the health check."""

import pytest
from click.testing import CliRunner
from flask import request

from tutor.cli.main import main
from tutor.web import create_app

FORWARDED = {"X-Forwarded-For": "192.0.2.1, 192.0.2.2", "X-Forwarded-Proto": "https", "X-Forwarded-Host": "other.test"}


@pytest.mark.parametrize(
    ("settings", "address", "site"),
    [
        ({}, "127.0.0.1", "http://localhost"),
        ({"PROXIES": "1"}, "192.0.2.2", "https://localhost"),
        ({"URL": "https://Tutor.test:8443/"}, "127.0.0.1", "https://tutor.test:8443"),
        ({"URL": "http://tutor.test", "PROXIES": "2"}, "192.0.2.1", "http://tutor.test"),
    ],
)
def test_only_the_settings_decide_what_is_believed(data_home, monkeypatch, settings, address, site):
    for name, value in settings.items():
        monkeypatch.setenv(f"BACKPROP_TUTOR_{name}", value)
    app = create_app(data_home, ())
    app.add_url_rule("/seen", "seen", lambda: [request.remote_addr, request.url])
    assert app.test_client().get("/seen", headers=FORWARDED).json == [address, f"{site}/seen"]
    cookie = app.test_client().get("/own", headers=FORWARDED).headers["Set-Cookie"]
    assert ("Secure" in cookie) == site.startswith("https")


def test_an_invitation_is_at_the_public_url(monkeypatch):
    monkeypatch.setenv("BACKPROP_TUTOR_URL", "https://tutor.test/")
    assert "\nhttps://tutor.test/welcome/" in CliRunner().invoke(main, ["invite"]).stdout


@pytest.mark.parametrize(
    ("name", "value"), [("URL", "tutor.test"), ("URL", "https://tutor.test/tutor"), ("PROXIES", "yes")]
)
def test_a_wrong_setting_stops_the_server_with_a_line(monkeypatch, name, value):
    monkeypatch.setenv(f"BACKPROP_TUTOR_{name}", value)
    result = CliRunner().invoke(main, ["serve"])
    assert result.exit_code == 1 and f"BACKPROP_TUTOR_{name} must" in result.stderr


def test_the_health_check_sets_no_cookie(either_database, app, student):
    student.open("neuron")
    for client in (app.test_client(), student.client):
        reply = client.get("/health")
        assert (reply.status_code, reply.text, reply.headers.get("Set-Cookie")) == (200, "ok\n", None)


def test_the_health_check_follows_the_database(postgres, postgres_url, app):
    with postgres.down(postgres_url):
        reply = app.test_client().get("/health")
    assert (reply.status_code, reply.text) == (503, "The database is not taking writes.\n")
    assert app.test_client().get("/health").status_code == 200
