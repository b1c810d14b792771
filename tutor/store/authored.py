"""Problems written in the studio: each one's draft, its revisions, and every draft that was set aside."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ForeignKey, func, select, update
from sqlalchemy.orm import Mapped, Session, aliased, mapped_column

from tutor.store.accounts import Account
from tutor.store.database import Database
from tutor.store.references import ProblemRef, parse_ref
from tutor.store.tables import Base, now

PRIVATE, BY_LINK, LISTED = "private", "link", "listed"
# An id is copied from paper, so it has no letter that looks like another. It is also the secret in a shared link.
_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def is_authored(name: str) -> bool:
    return re.fullmatch(rf"p-[{_ID_LETTERS}]{{10}}", parse_ref(name).id) is not None


class Authored(Base):
    __tablename__ = "authored_problems"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[int] = mapped_column(ForeignKey(Account.id), index=True)
    title: Mapped[str]
    # The draft. Its version goes up with each change, and a save must name the version that it changes.
    text: Mapped[str]
    version: Mapped[int] = mapped_column(default=1)
    sharing: Mapped[str] = mapped_column(default=PRIVATE)
    archived: Mapped[bool] = mapped_column(default=False)
    saved_at: Mapped[datetime] = mapped_column(default=now)


class Revision(Base):
    """Its text never changes, so a printed sheet or an assignment can name it."""

    __tablename__ = "revisions"

    problem: Mapped[str] = mapped_column(ForeignKey(Authored.id), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    text: Mapped[str]
    # One that was only printed is not published, and students never get it on the screen.
    published: Mapped[bool]
    made_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def name(self) -> str:
        return str(ProblemRef(self.problem, str(self.number)))


class SpareDraft(Base):
    """A draft that was replaced whole, or that lost to one from another tab."""

    __tablename__ = "spare_drafts"

    id: Mapped[int] = mapped_column(primary_key=True)
    problem: Mapped[str] = mapped_column(ForeignKey(Authored.id), index=True)
    text: Mapped[str]
    reason: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)


@dataclass(frozen=True)
class AuthoredStore:
    database: Database

    def create(self, owner: Account, title: str, text: str) -> Authored:
        id = "p-" + "".join(secrets.choice(_ID_LETTERS) for _ in range(10))
        with self.database.writing() as session:
            session.add(authored := Authored(id=id, owner=owner.id, title=title or "Untitled", text=text))
        return authored

    def get(self, id: str) -> Authored | None:
        with self.database.reading() as session:
            return session.get(Authored, id)

    def owned_by(self, owner: Account) -> Sequence[tuple[Authored, Revision | None]]:
        """Newest first, each with the revision that students get."""
        query = select(Authored, Revision).outerjoin(Revision, _IS_CURRENT).where(Authored.owner == owner.id)
        with self.database.reading() as session:
            return [(row[0], row[1]) for row in session.execute(query.order_by(Authored.saved_at.desc()))]

    def listed(self) -> Sequence[Revision]:
        query = select(Revision).join(Authored, _IS_CURRENT).where(Authored.sharing == LISTED)
        with self.database.reading() as session:
            return session.scalars(query.order_by(Authored.title)).all()

    def save(self, id: str, title: str, text: str, version: int) -> Authored:
        """If the draft has moved on from `version`, it stays as it is, and `text` is set aside."""
        with self.database.writing() as session:
            authored = session.get_one(Authored, id, with_for_update=True)
            if authored.version == version:
                _change(authored, title, text)
            elif authored.text != text:
                _set_aside(session, id, text, "Typed in another tab")
            return authored

    def replace(self, id: str, title: str, text: str, reason: str) -> Authored:
        """Whatever the draft is now, set it aside."""
        with self.database.writing() as session:
            authored = session.get_one(Authored, id, with_for_update=True)
            if authored.text != text:
                _set_aside(session, id, authored.text, reason)
            _change(authored, title, text)
            return authored

    def share(self, id: str, sharing: str, *, archived: bool = False) -> None:
        with self.database.writing() as session:
            session.execute(update(Authored).filter_by(id=id).values(sharing=sharing, archived=archived))

    def keep_revision(self, id: str, text: str, *, publish: bool) -> Revision:
        """The same text twice running is one revision."""
        with self.database.writing() as session:
            session.get_one(Authored, id, with_for_update=True)
            last = session.scalar(select(Revision).filter_by(problem=id).order_by(Revision.number.desc()).limit(1))
            if last is None or last.text != text:
                last = Revision(problem=id, number=last.number + 1 if last else 1, text=text, published=False)
                session.add(last)
            last.published = last.published or publish
            return last

    def revisions(self, id: str) -> Sequence[Revision]:
        with self.database.reading() as session:
            return session.scalars(select(Revision).filter_by(problem=id).order_by(Revision.number.desc())).all()

    def revision(self, id: str, number: int) -> Revision | None:
        with self.database.reading() as session:
            return session.get(Revision, (id, number))

    def current(self, id: str) -> Revision | None:
        """The latest that was published."""
        with self.database.reading() as session:
            return session.scalar(select(Revision).join(Authored, _IS_CURRENT).where(Authored.id == id))

    def spares(self, id: str) -> Sequence[SpareDraft]:
        with self.database.reading() as session:
            return session.scalars(select(SpareDraft).filter_by(problem=id).order_by(SpareDraft.id.desc())).all()


_other = aliased(Revision)
_latest_published = select(func.max(_other.number)).where(_other.problem == Authored.id, _other.published)
_IS_CURRENT = (Revision.problem == Authored.id) & (
    Revision.number == _latest_published.correlate(Authored).scalar_subquery()
)


def _change(authored: Authored, title: str, text: str) -> None:
    if authored.text != text:
        authored.title, authored.text, authored.saved_at = title or authored.title, text, now()
        authored.version += 1


def _set_aside(session: Session, id: str, text: str, reason: str) -> None:
    if session.scalar(select(SpareDraft.id).filter_by(problem=id, text=text).limit(1)) is None:
        session.add(SpareDraft(problem=id, text=text, reason=reason))
