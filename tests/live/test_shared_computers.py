"""What is left behind by someone who signs out, or is erased."""

import pytest

from tests.classes.people import CHAIN, Pupil
from tests.live.client import Client
from tests.studio.people import PASSWORD


@pytest.mark.usefixtures("either_database")
def test_signing_out_ends_that_sign_in_on_the_server_and_no_other(server, student, teacher, ada):
    teacher.set(CHAIN, mode="exam")
    sheet = ada.start().request.path
    client, copied, laptop = Client(server, ada), Client(server, ada), Client(server, student)
    laptop.post("/sign-in", username="ada", password=PASSWORD)
    for path in ("/", sheet, "/lab", "/problems/missing"):
        assert 'action="/sign-out"' in client.get(path).text
    client.post("/sign-out")
    assert ["exam sheet" in each.get(sheet).text for each in (client, copied, laptop)] == [False, False, True]


@pytest.mark.parametrize("choice", [{}, {"stay": "on"}])
def test_a_sign_in_outlasts_the_browser_only_if_asked_to(server, student, ada, choice):
    client = Client(server, student)
    reply = client.send(client.request("POST", "/sign-in", username="ada", password=PASSWORD, **choice))
    for cookie in reply.headers.get_all("Set-Cookie"):
        if "Expires=" not in cookie:
            del client.cookies[cookie.partition("=")[0]]
    assert ("Sign out" in client.get("/").text) == bool(choice)


def test_an_erased_student_leaves_no_name_in_the_files_and_no_id_to_the_next(app, server, teacher, data_home):
    erased = Pupil(app, teacher, "zebedee")
    stale_page, staff = erased.page, Client(server, teacher)
    staff.post(f"{stale_page}/erase", username="zebedee")
    assert [path.name for path in data_home.iterdir() if b"zebedee" in path.read_bytes().lower()] == []
    Pupil(app, teacher, "next")
    assert staff.post(f"{stale_page}/membership").status == 404
