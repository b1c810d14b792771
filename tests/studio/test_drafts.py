import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.studio.people import LINE, file_of
from tutor.kinds import KINDS

pytestmark = pytest.mark.usefixtures("either_database")


def texts_in_history(instructor):
    links = re.findall(r'href="([^"]+/file\?[^"]+)"', instructor.get(f"{instructor.editor}/history").text)
    return [instructor.get(link).text for link in links]


def test_every_template_opens_without_an_error(instructor):
    for kind in KINDS:
        page = instructor.post("/studio/new", kind=kind).text
        assert "No errors" in page and "shown-step" in page, kind


def test_a_bundled_problem_can_be_copied(instructor):
    page = instructor.post("/studio/new", copy="mnist-shapes").text
    assert "No errors" in page and "conv2d(20, kernel=5)" in page and "id: mnist-shapes" not in page


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_upload_comes_back_as_it_was_written(instructor, encoding):
    text = "\n# Größe\n" + LINE
    instructor.write(text.replace("\n", "\r\n").encode(encoding))
    download = instructor.get(f"{instructor.editor}/file")
    assert instructor.draft() == download.text == text
    assert "a-private-line.yaml" in download.headers["Content-Disposition"]


@pytest.mark.parametrize(("content", "cause"), [("title: Größe".encode("cp1252"), "UTF-8"), (b"#" * 1_000_001, "1 MB")])
def test_an_upload_that_cannot_be_read_says_why(instructor, content, cause):
    reply = instructor.post("/studio/new", file=file_of(content))
    assert reply.status_code == 422 and cause in reply.text


def test_text_past_the_limit_is_refused(instructor):
    instructor.write()
    assert instructor.act("save", "a" * 1_000_001).status_code == 413
    assert instructor.draft() == LINE


def test_a_draft_with_errors_is_saved_but_not_published(app, instructor):
    id, faulty = instructor.write(), LINE.replace("w * x", "w * q")
    for action in ("publish", "try"):
        reply = instructor.act(action, faulty)
        assert reply.status_code == 422 and "Line 3" in reply.text
    assert instructor.draft() == faulty
    assert app.extensions["tutor"].authored.revisions(id) == []


def test_a_second_tab_overwrites_nothing_until_it_is_told_to(instructor):
    instructor.write()
    version, one, other = instructor.version(), LINE + "# one\n", LINE + "# other\n"
    replies = [instructor.post(f"{instructor.editor}/draft", text=text, version=version) for text in (one, one, other)]
    assert [reply.status_code for reply in replies] == [200, 200, 409]
    refused = instructor.act("publish", other, version=version)
    assert refused.status_code == 409 and "# other" in refused.text
    assert (instructor.draft(), texts_in_history(instructor)) == (one, [other])
    instructor.act("overwrite", other, version=version)
    assert instructor.draft() == other and one in texts_in_history(instructor)


def test_saves_at_once_are_all_kept(app, instructor):
    id, store, texts = instructor.write(), app.extensions["tutor"].authored, [f"# {n}" for n in range(12)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda text: store.save(id, "", text, version=1), texts))
    assert sorted([store.get(id).text, *(spare.text for spare in store.spares(id))]) == sorted(texts)


def test_each_revision_is_kept_and_work_under_way_stays_on_its_own(instructor, student):
    id, second = instructor.write(), LINE.replace("x: 2", "x: 4")
    instructor.act("publish")
    instructor.share("link")
    student.open(id)
    for _ in range(2):
        assert "Revision 2 is published" in instructor.act("publish", second).text
    assert texts_in_history(instructor) == [second, LINE]
    assert "verdict correct" in student.respond(1, "7").text
    student.attempt = student.post(f"{student.attempt}/again", numbers="original").request.path
    assert "verdict correct" in student.respond(1, "14").text


def test_replacing_the_draft_sets_it_aside(instructor):
    instructor.write()
    instructor.act("publish")
    instructor.act("save", "# unfinished")
    instructor.post(f"{instructor.editor}/file", file=file_of("# uploaded"))
    instructor.post(f"{instructor.editor}/file?revision=1")
    assert instructor.draft() == LINE
    assert texts_in_history(instructor) == [LINE, "# uploaded", "# unfinished"]


def test_the_preview_pages_through_variants(instructor):
    instructor.write()
    shown = [
        instructor.post(f"{instructor.editor}/preview", text=LINE, seed=seed).json["preview"] for seed in (0, 1, 1)
    ]
    assert "<mn>3.5</mn>" in shown[0] and shown[0] != shown[1] == shown[2]
    assert instructor.act("next", seed=1).request.args["seed"] == "2"
    fixed = re.sub(r"\{default.*", "3.5}", LINE)
    assert "numbers of variant 0" in instructor.post(f"{instructor.editor}/preview", text=fixed, seed=1).json["preview"]


def test_a_draft_that_breaks_the_engine_can_still_be_opened(instructor, monkeypatch):
    instructor.write()
    monkeypatch.setattr("tutor.authoring.checking.build_lesson", lambda problem: 1 / 0)
    assert instructor.draft() == LINE
    assert "failed on this text" in instructor.get(instructor.editor).text
