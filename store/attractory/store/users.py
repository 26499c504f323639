"""People, their tokens and their quotas. Only a token's hash is kept."""

import hashlib
import re
import secrets
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, insert, select, update

from attractory.core.errors import InputError
from attractory.store.database import Now, timestamp
from attractory.store.errors import ConflictError, ForbiddenError, NotFoundError, TooLargeError
from attractory.store.settings import GIGABYTE
from attractory.store.store import Store
from attractory.store.tables import new_id, tokens, users

FIRST_USER = "admin"
NAME = re.compile(r"\w[\w.@ -]{0,63}")


class User(BaseModel, frozen=True):
    name: str
    admin: bool
    stored_bytes: int
    quota_bytes: int

    def must_own(self, owner: str, id: str) -> None:
        if not self.admin and owner != self.name:
            raise ForbiddenError("not_yours", f"{id} belongs to {owner}; ask them or an admin.")

    def must_have_room(self, added_bytes: int) -> None:
        if self.stored_bytes + added_bytes > self.quota_bytes:
            raise TooLargeError(
                "quota_exceeded",
                f"{self.name} has stored {self.stored_bytes / GIGABYTE:.3g} GB and this would pass "
                f"the quota of {self.quota_bytes / GIGABYTE:.3g} GB; delete datasets or jobs, or "
                "ask an admin for more.",
            )


class Token(BaseModel, frozen=True):
    id: str
    user: str
    created: str
    revoked: bool


def new_secret() -> str:
    return "atr_" + secrets.token_urlsafe(32)


def add_user(store: Store, name: str, *, admin: bool = False) -> str:
    """The new user's first token."""
    if not NAME.fullmatch(name):
        raise InputError(
            "bad_name", "A user's name is up to 64 letters, digits, spaces and . @ - _"
        )
    with store.database.transaction() as transaction:
        if transaction.scalar(select(users.c.name).where(users.c.name == name)):
            raise ConflictError("user_exists", f"{name} exists already; add a token instead.")
        transaction.execute(insert(users).values(name=name, admin=admin))
        return _issue(transaction, name, new_secret())


def add_first_user(transaction: Connection, secret: str) -> None:
    transaction.execute(insert(users).values(name=FIRST_USER, admin=True))
    _issue(transaction, FIRST_USER, secret)


def has_users(connection: Connection) -> bool:
    return connection.scalar(select(users.c.name).limit(1)) is not None


def add_token(store: Store, name: str) -> str:
    with store.database.transaction() as transaction:
        return _issue(transaction, user_named(store, transaction, name).name, new_secret())


def revoke(store: Store, user_or_token: str) -> int:
    """Revoke one token by its ID, or all of a user's; returns how many."""
    which = (tokens.c.id == user_or_token) | (tokens.c.owner == user_or_token)
    with store.database.connection() as connection:
        count = connection.execute(update(tokens).where(which).values(revoked=True)).rowcount
    if not count:
        raise NotFoundError("user or token", user_or_token, "see attractory user list")
    return count


def set_quota(store: Store, name: str, quota_bytes: int) -> None:
    with store.database.connection() as connection:
        user_named(store, connection, name)
        connection.execute(
            update(users).where(users.c.name == name).values(quota_bytes=quota_bytes)
        )


def authenticate(store: Store, secret: str) -> User | None:
    holder = select(users).join(tokens).where(tokens.c.sha256 == _hashed(secret), ~tokens.c.revoked)
    with store.database.connection() as connection:
        row = connection.execute(holder).first()
    return _user(store, row) if row else None


def user_named(store: Store, connection: Connection, name: str) -> User:
    if row := connection.execute(select(users).where(users.c.name == name)).first():
        return _user(store, row)
    raise NotFoundError("user", name, "see attractory user list")


def list_users(store: Store) -> list[User]:
    with store.database.connection() as connection:
        return [_user(store, row) for row in connection.execute(select(users).order_by("name"))]


def list_tokens(store: Store) -> list[Token]:
    with store.database.connection() as connection:
        return [
            Token(id=row.id, user=row.owner, created=timestamp(row.created), revoked=row.revoked)
            for row in connection.execute(select(tokens).order_by("id"))
        ]


def charge(transaction: Connection, name: str, added_bytes: int) -> None:
    stored = users.c.stored_bytes + added_bytes
    transaction.execute(update(users).where(users.c.name == name).values(stored_bytes=stored))


def _user(store: Store, row: Row[*tuple[Any, ...]]) -> User:
    quota = int(store.settings.quota_gb * GIGABYTE) if row.quota_bytes is None else row.quota_bytes
    return User(name=row.name, admin=row.admin, stored_bytes=row.stored_bytes, quota_bytes=quota)


def _issue(transaction: Connection, name: str, secret: str) -> str:
    token = {"id": new_id("token_"), "sha256": _hashed(secret), "owner": name}
    transaction.execute(insert(tokens).values(**token, created=Now()))
    return secret


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
