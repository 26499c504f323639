"""Who is asking, and the browser's sign-in."""

from fastapi import APIRouter, Request, Response

from attractory.api.gate import COOKIE, secret_of
from attractory.api.service import Caller
from attractory.store.users import User

router = APIRouter(prefix="/v1/session", tags=["Session"])

COOKIE_SECONDS = 30 * 24 * 3600


@router.get("")
async def get_session(user: Caller) -> User:
    """The token's user, with their use of storage."""
    return user


@router.post("")
async def sign_in(request: Request, response: Response, user: Caller) -> User:
    """Set a cookie that stands for the token in this browser."""
    # Behind a proxy, only the browser's Origin is sure to tell of TLS.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(COOKIE, secret_of(request), COOKIE_SECONDS, secure=secure, httponly=True)
    return user


@router.delete("")
async def sign_out(response: Response, user: Caller) -> User:
    response.delete_cookie(COOKIE, httponly=True)
    return user
