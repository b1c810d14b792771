"""Assignments, the problems in them, and extensions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import JSON, ColumnElement, Double, ForeignKey, and_, delete, exists, func, or_, select, update
from sqlalchemy.orm import Mapped, mapped_column

from tutor.store.accounts import STUDENT, Account
from tutor.store.classes import Classroom, Member
from tutor.store.database import Database
from tutor.store.deadlines import has_passed
from tutor.store.references import parse_ref
from tutor.store.tables import Base, new_id, now

# When solutions open.
AFTER_DUE, WHEN_RELEASED, WHEN_FINISHED, STEP_BY_STEP = "due", "released", "finished", "steps"
MAX_ITEMS = 30


class Assignment(Base):
    __tablename__ = "assignments"

    id: Mapped[str] = mapped_column(primary_key=True)
    classroom: Mapped[str] = mapped_column(ForeignKey(Classroom.id), index=True)
    title: Mapped[str]
    published: Mapped[bool] = mapped_column(default=False)
    # "guided" or "exam".
    mode: Mapped[str]
    opens_at: Mapped[datetime]
    due_at: Mapped[datetime]
    # The zone that its times are typed and shown in.
    time_zone: Mapped[str]
    # At each problem, and at each step of a guided one.
    attempts: Mapped[int]
    tries: Mapped[int]
    # In per cent of a step's points.
    hint_cost: Mapped[int]
    retry_cost: Mapped[int]
    follow_cost: Mapped[int]
    solutions: Mapped[str]
    released: Mapped[bool] = mapped_column(default=False)


@dataclass(frozen=True)
class Pinned:
    """A problem as it stood at one moment."""

    title: str
    # The id of a file, or ID@N for a revision from the studio.
    source: str
    text: str
    # The tables that it reads, by name.
    files: dict[str, str]
    # A digest of the text and the files.
    version: str
    # What its parts have in common with any copy of them.
    likenesses: list[str]
    # Its steps that have an answer, and how many of those have the same answer for everyone.
    steps: int
    common_steps: int


class Item(Base):
    """One problem of an assignment. It holds a `Pinned`, which only a regrade replaces."""

    __tablename__ = "items"

    id: Mapped[str] = mapped_column(primary_key=True)
    assignment: Mapped[str] = mapped_column(ForeignKey(Assignment.id), index=True)
    position: Mapped[int]
    points: Mapped[float] = mapped_column(Double)
    title: Mapped[str]
    source: Mapped[str]
    version: Mapped[str]
    likenesses: Mapped[list[str]] = mapped_column(JSON, deferred=True)
    steps: Mapped[int]
    common_steps: Mapped[int]
    text: Mapped[str] = mapped_column(deferred=True)
    files: Mapped[dict[str, str]] = mapped_column(JSON, deferred=True)


class Extension(Base):
    __tablename__ = "extensions"

    assignment: Mapped[str] = mapped_column(ForeignKey(Assignment.id), primary_key=True)
    account: Mapped[int] = mapped_column(ForeignKey(Account.id), primary_key=True)
    due_at: Mapped[datetime]
    more_attempts: Mapped[int]


@dataclass(frozen=True)
class Hold:
    """A problem whose solution is not open to everyone that it was set to."""

    assignment: str
    item: str
    source: str
    likenesses: list[str]
    # The asker's role in the class that holds it, if they have one.
    role: str | None
    # False for a draft too.
    has_opened: bool

    @property
    def problem(self) -> str:
        return parse_ref(self.source).id


@dataclass(frozen=True)
class AssignmentStore:
    database: Database

    def create(self, classroom: str, ticket: str = "", **columns: object) -> Assignment:
        """A form that is sent twice has the same `ticket`, and makes one assignment."""
        id = new_id(classroom, ticket, columns) if ticket else new_id()
        with self.database.writing() as session:
            if (assignment := session.get(Assignment, id)) is None:
                session.add(assignment := Assignment(id=id, classroom=classroom, **columns))
        return assignment

    def get(self, id: str) -> Assignment | None:
        with self.database.reading() as session:
            return session.get(Assignment, id)

    def change(self, id: str, **columns: object) -> None:
        with self.database.writing() as session:
            session.execute(update(Assignment).filter_by(id=id).values(columns))

    def of(self, classroom: str) -> Sequence[Assignment]:
        query = select(Assignment).filter_by(classroom=classroom)
        with self.database.reading() as session:
            return session.scalars(query.order_by(Assignment.due_at, Assignment.title, Assignment.id)).all()

    def items(self, assignment: str) -> Sequence[Item]:
        with self.database.reading() as session:
            return session.scalars(select(Item).filter_by(assignment=assignment).order_by(Item.position)).all()

    def pinned(self, item: str) -> Pinned:
        columns = (getattr(Item, name) for name in Pinned.__dataclass_fields__)
        with self.database.reading() as session:
            return Pinned(*session.execute(select(*columns).where(Item.id == item)).one())

    def add_item(self, assignment: str, pinned: Pinned, points: float) -> bool:
        """False if the assignment has that problem already."""
        with self.database.writing() as session:
            others = session.execute(select(Item.source, Item.position).filter_by(assignment=assignment)).all()
            if any(parse_ref(source).id == parse_ref(pinned.source).id for source, _ in others):
                return False
            position = max((position for _, position in others), default=0) + 1
            session.add(Item(id=new_id(), assignment=assignment, position=position, points=points, **asdict(pinned)))
        return True

    def set_likenesses(self, item: str, version: str, likenesses: list[str]) -> None:
        with self.database.writing() as session:
            session.execute(update(Item).filter_by(id=item, version=version).values(likenesses=likenesses))

    def arrange(self, points: dict[str, float]) -> None:
        """Give items these points, in this order."""
        with self.database.writing() as session:
            for position, (id, worth) in enumerate(points.items(), 1):
                session.execute(update(Item).filter_by(id=id).values(position=position, points=worth))

    def extensions(self, assignment: str) -> dict[int, Extension]:
        with self.database.reading() as session:
            return {each.account: each for each in session.scalars(select(Extension).filter_by(assignment=assignment))}

    def extension(self, assignment: str, account: int) -> Extension | None:
        with self.database.reading() as session:
            return session.get(Extension, (assignment, account))

    def extend(self, extension: Extension) -> None:
        with self.database.writing() as session:
            session.merge(extension)

    def withdraw_extension(self, assignment: str, account: int) -> None:
        with self.database.writing() as session:
            session.execute(delete(Extension).filter_by(assignment=assignment, account=account))

    def last_due(self, assignment: Assignment) -> datetime:
        """When the last student's time is up."""
        query = select(func.max(Extension.due_at)).select_from(Assignment).join(Extension).join(Member, _EXTENDED)
        with self.database.reading() as session:
            latest = session.scalar(query.where(Assignment.id == assignment.id))
        return max(assignment.due_at, latest or assignment.due_at)

    def holds(self, account: int | None) -> list[Hold]:
        moment = now()
        extended = exists().where(
            Extension.assignment == Assignment.id, ~has_passed(Extension.due_at, moment), _EXTENDED
        )
        unreleased = and_(Assignment.solutions == WHEN_RELEASED, ~Assignment.released)
        role = select(Member.role).where(Member.classroom == Assignment.classroom, Member.account == account)
        has_opened = and_(Assignment.published, Assignment.opens_at <= moment)
        query = (
            select(Item.assignment, Item.id, Item.source, Item.likenesses, role.scalar_subquery(), has_opened)
            .select_from(Item)
            .join(Assignment)
            .where(or_(~Assignment.published, ~has_passed(Assignment.due_at, moment), unreleased, extended))
        )
        with self.database.reading() as session:
            return [Hold(*row) for row in session.execute(query)]


# A removed student's extension keeps nobody waiting.
_EXTENDED: ColumnElement[bool] = and_(
    Member.classroom == Assignment.classroom, Member.account == Extension.account, Member.role == STUDENT
)
