import re

import pytest

from tests.studio.people import LINE, Instructor, file_of


def studio_routes(app, id):
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith("studio."):
            path = re.sub(r"<any.*>", "svg", rule.rule.replace("<id>", id).replace("<int:part>", "0"))
            yield from ((method, path) for method in rule.methods & {"GET", "POST"})


def visit(browser, method, path):
    fields = {"text": "title: Mine", "version": 1, "sharing": "listed", "file": "key.pdf"}
    return browser.get(path) if method == "GET" else browser.post(path, **fields)


def test_every_studio_route_is_closed_to_others(app, instructor, student):
    id = instructor.write()
    instructor.act("publish")
    instructor.share("listed")
    colleague, routes = Instructor(app, "colleague"), list(studio_routes(app, id))
    assert len(routes) > 15
    for method, path in routes:
        reply = visit(student, method, path)
        assert reply.request.path == "/sign-in" if method == "GET" else reply.status_code == 401, path
        if id in path:
            assert visit(colleague, method, path).status_code == 404, path
    assert id not in colleague.get("/studio").text
    assert colleague.post("/studio/new", copy=id).status_code == 404
    assert instructor.draft() == LINE


def test_publishing_shares_nothing(app, instructor, student):
    id = instructor.write()
    assert instructor.share("link").status_code == 400
    instructor.act("publish")
    colleague = Instructor(app, "colleague")
    for name in (id, f"{id}@1", f"{id}@draft"):
        assert instructor.get(f"/problems/{name}").status_code == 200
        assert [who.get(f"/problems/{name}").status_code for who in (student, colleague)] == [404, 404]
        answers = file_of(f"student,problem,step,answer\ns,{name},value/f,7\n", "answers.csv")
        assert "no such problem" in colleague.post("/studio/marks", file=answers).text
    assert "A private line" not in student.get("/").text


@pytest.mark.parametrize(("sharing", "on_the_home_page"), [("link", False), ("listed", True)])
def test_sharing_gives_out_the_published_revision_alone(instructor, student, sharing, on_the_home_page):
    id = instructor.write()
    instructor.act("publish")
    instructor.share(sharing)
    instructor.act("save", LINE.replace("A private line", "Next week's test"))
    instructor.post(f"{instructor.editor}/paper", file="answers.csv")
    assert ("A private line" in student.get("/").text) == on_the_home_page
    assert "A private line" in student.get(f"/problems/{id}").text
    assert [student.get(f"/problems/{id}@{name}").status_code for name in ("1", "2", "draft", "")] == [404] * 4


def test_taking_a_problem_back_closes_its_attempts_and_keeps_them(instructor, student):
    id = instructor.write()
    instructor.act("publish")
    instructor.share("link")
    attempt = student.open(id)
    student.respond(1, "7")
    instructor.post(f"{instructor.editor}/archive")
    for path in ("", "/watch", "/sheet", "/steps/1/entry"):
        assert student.get(attempt + path).status_code == 403
    assert student.post(f"{attempt}/again", numbers="same").status_code == 403
    instructor.share("link")
    assert "Step 2 of" in student.get(attempt).text


def test_a_tried_draft_is_not_left_open_after_signing_out(instructor):
    instructor.write()
    attempt = instructor.act("try").request.path
    assert "Back to the editor" in instructor.get(attempt).text
    instructor.post("/sign-out")
    assert instructor.get(attempt).request.path == "/sign-in"
    assert "A private line" not in instructor.get("/").text


def test_a_problem_cannot_take_anothers_place(instructor, student):
    instructor.write("id: sigmoid-chain\n" + LINE)
    instructor.act("publish")
    instructor.share("listed")
    assert "Two sigmoids" in student.get("/problems/sigmoid-chain").text


def test_a_files_text_stays_text(instructor):
    markup = "</textarea><script>x</script>"
    instructor.write(LINE.replace("A private line", markup) + f"text: {markup}\n{markup}: 1\n")
    instructor.act("save", LINE.replace("A private line", markup) + f"text: {markup}\n")
    instructor.act("publish")
    for path in ("/studio", *(instructor.editor + page for page in ("", "/sharing", "/paper", "/history"))):
        page = instructor.get(path).text
        assert "&lt;script&gt;x" in page and "<script>x" not in page
