import pytest
from sqlalchemy import func, select

from tests.classes.people import CHAIN, Pupil, Teacher, link_in, words
from tests.studio.people import PASSWORD
from tests.support import Student
from tutor.store.tables import Base

pytestmark = pytest.mark.usefixtures("either_database")
NEW = {"new": "another few words", "again": "another few words"}


def test_a_code_is_found_however_it_is_typed(teacher, student):
    code = teacher.join_link.rpartition("/")[2]
    for typed in (code.lower(), f" {code[:4]} {code[4:]} ", f"{code[:4]}–{code[4:]}", f"http://localhost/join/{code}/"):
        assert student.post("/join", code=typed).request.path == teacher.join_link
    for typed in ("", "NOTACODE", code[:7], "%"):
        assert student.post("/join", code=typed).status_code == 422


def test_a_guests_progress_comes_along_into_a_new_account(app, teacher):
    ada = Pupil(app, teacher, "ada", joins=False)
    attempt = ada.open("neuron")
    ada.respond(1, action="reveal")
    assert "Bring along" in ada.get(teacher.join_link).text
    ada.join(bring="on")
    elsewhere = Pupil(app, teacher, "ada", joins=False)
    elsewhere.sign_in()
    assert elsewhere.open("neuron") == attempt
    ada.post("/sign-out")
    assert ada.get(attempt).request.path == "/sign-in"


@pytest.mark.parametrize("bringing", [True, False])
def test_a_guests_progress_comes_into_an_old_account_only_if_asked(app, ada, bringing):
    other = Teacher(app, "colleague")
    ada.post("/sign-out")
    attempt = ada.open("neuron")
    ada.sign_in()
    assert ada.post(other.join_link, **({"bring": "on"} if bringing else {})).request.path == other.classroom
    assert (ada.open("neuron") == attempt) == bringing


def test_a_faulty_form_makes_no_account_and_a_name_stays_text(app, teacher, ada):
    ben = Pupil(app, teacher, "ben", name="<b>Ben</b>\u202e\n Ó", joins=False)
    for error in (
        {"username": " ADA "},
        {"name": " "},
        {"username": "a b"},
        {"again": "x"},
        {"new": "x", "again": "x"},
    ):
        assert ben.join(**error).status_code == 422
    assert teacher.grades() == {"ada": 0}
    ben.join()
    assert "&lt;b&gt;Ben&lt;/b&gt; Ó<" in teacher.get(f"{teacher.classroom}/people").text


def test_joining_can_be_closed_and_the_code_changed(app, teacher, ada):
    ben = Pupil(app, teacher, "ben", joins=False)
    teacher.post(f"{teacher.classroom}/settings", name="Networks", time_zone="UTC")
    assert ben.join().status_code == 403
    assert ada.get(teacher.join_link).request.path == teacher.classroom
    teacher.post(f"{teacher.classroom}/settings", name="Networks", time_zone="UTC", joinable="y")
    new_link = link_in(teacher.post(f"{teacher.classroom}/code"))
    assert ben.join().status_code == 404
    teacher.join_link = new_link
    assert ben.join().request.path == teacher.classroom


def test_a_form_sent_twice_makes_one_class(teacher):
    paths = {teacher.post("/classes", name="Twice", time_zone="UTC", ticket="t").request.path for _ in range(2)}
    assert len(paths) == 1


def test_a_staff_link_works_once_and_removing_staff_shuts_them_out(app, teacher, ada):
    link, colleague = link_in(teacher.post(f"{teacher.classroom}/people")), Student(app)
    assert (teacher.post(link).status_code, ada.post(link).status_code) == (409, 403)
    assert colleague.post(link, username="colleague", new=PASSWORD, again=PASSWORD).request.path == teacher.classroom
    assert Student(app).get(link).status_code == 404
    assert colleague.get(f"{teacher.classroom}/grades").status_code == 200

    kept = [link_in(colleague.post(f"{teacher.classroom}/people")), link_in(colleague.post(f"{ada.page}/password"))]
    ids = {name: teacher.services.accounts.named(name).id for name in ("teacher", "colleague")}
    assert colleague.post(f"{teacher.classroom}/people/{ids['teacher']}/remove-staff").status_code == 403
    teacher.post(f"{teacher.classroom}/people/{ids['colleague']}/remove-staff")
    assert [colleague.get(url).status_code for url in (teacher.classroom, *kept)] == [404] * 3


def test_a_reset_link_sets_a_password_and_signs_other_browsers_out(app, teacher, ada):
    link = link_in(teacher.post(f"{ada.page}/password"))
    assert Student(app).post(link, **NEW).request.path == "/classes"
    assert ada.get(teacher.classroom).request.path == "/sign-in"
    assert ada.sign_in().status_code == 422
    assert ada.sign_in(NEW["new"]).request.path == "/classes"


def test_staff_cannot_take_over_an_account_that_is_more_than_a_students(app, teacher, ada):
    other = Teacher(app, "colleague")
    other.post(teacher.join_link)
    other_id = teacher.services.accounts.named("colleague").id
    assert teacher.post(f"{teacher.classroom}/people/{other_id}/password").status_code == 403

    earlier = link_in(teacher.post(f"{ada.page}/password"))
    ada.post(link_in(other.post(f"{other.classroom}/people")))
    assert ada.get(f"{other.classroom}/grades").status_code == 200
    assert teacher.post(f"{ada.page}/password").status_code == 403
    assert Student(app).get(earlier).status_code == 404


def test_a_removed_student_is_closed_out_and_comes_back_with_their_work(teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    ada.solve()
    teacher.post(f"{ada.page}/membership")
    assert teacher.grades() == {}
    assert [ada.get(url).status_code for url in (teacher.classroom, teacher.join_link, ada.attempt)] == [403] * 3
    assert ada.post(teacher.join_link).status_code == 403
    teacher.post(f"{ada.page}/membership", restore="")
    assert teacher.grades() == {"ada": 10}


def everything_stored(services):
    with services.store.database.reading() as session:
        return repr([session.execute(select(table)).all() for table in Base.metadata.sorted_tables])


def test_erasing_a_student_leaves_nothing_of_theirs(teacher, ada, ben):
    teacher.set(CHAIN)
    for pupil in (ada, ben):
        pupil.open("neuron")
        pupil.draft(2, f"{pupil.username}-solo")
        pupil.start()
        pupil.respond(1, f"{pupil.username}-typed")
        pupil.solve(1)
        teacher.extend(pupil)
        teacher.post(f"/work/{pupil.attempt_id}", step="", percent=50, note=f"{pupil.username}-noted")
    teacher.preview_regrade()
    traces = ["'ada'", "'Ada'", "ada-solo", "ada-typed", "ada-noted", ada.attempt_id]
    assert all(trace in everything_stored(teacher.services) for trace in traces)

    assert teacher.post(f"{ada.page}/erase", username="ben").status_code == 422
    assert "account and all their work are erased" in words(teacher.post(f"{ada.page}/erase", username="Ada"))
    assert not any(trace in everything_stored(teacher.services) for trace in traces)
    assert ada.get(teacher.classroom).request.path == "/sign-in"
    assert teacher.grades() == {"ben": 5}


def test_erasing_in_one_class_leaves_another_class_alone(app, teacher, ada):
    other = Teacher(app, "colleague")
    ada.post(other.join_link)
    page = ada.page
    for ada.teacher in (teacher, other):
        ada.teacher.set(CHAIN)
        ada.start()
        ada.solve()
    teacher.post(f"{page}/erase", username="ada")
    assert (teacher.grades(), other.grades()) == ({}, {"ada": 10})
    with teacher.services.store.database.reading() as session:
        assert session.scalar(select(func.count()).select_from(Base.metadata.tables["attempts"])) == 1
