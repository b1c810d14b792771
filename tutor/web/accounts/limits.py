"""Rate limits that slow guessing."""

from flask import Flask, request
from flask_limiter import Limiter

from tutor.store.accounts import plain_username
from tutor.web.context import account

# Only failures count, and mostly against one username, so that a lecture hall behind one address can still sign in.
GUESSES_AT_ONE_ACCOUNT = "10 per 15 minutes"
GUESSES_FROM_ONE_ADDRESS = "1000 per 15 minutes"
REFUSED = 422


def install(app: Flask) -> None:
    limiter = app.extensions["sign_in_limiter"] = Limiter(_address, app=app, storage_uri="memory://")
    for endpoint in ("accounts.sign_in", "accounts.change_password"):
        for allowance, key in ((GUESSES_AT_ONE_ACCOUNT, _address_and_username), (GUESSES_FROM_ONE_ADDRESS, _address)):
            limit = limiter.limit(
                allowance,
                key_func=key,
                methods=["POST"],
                deduct_when=lambda response: response.status_code == REFUSED,
                error_message="There have been too many wrong passwords. Try again in 15 minutes.",
            )
            app.view_functions[endpoint] = limit(app.view_functions[endpoint])  # type: ignore[assignment]


def _address() -> str:
    return request.remote_addr or ""


def _address_and_username() -> str:
    who = account() if request.endpoint == "accounts.change_password" else None
    return f"{_address()} {who.username if who else plain_username(request.form.get('username', ''))[:100]}"
