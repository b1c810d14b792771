"""CSRF protection, cookies, and the headers that keep a page to its own scripts and styles."""

import hmac

from flask import Flask, Response, current_app, request
from flask.sessions import SecureCookieSessionInterface, SessionMixin
from flask_wtf.csrf import CSRFProtect

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def should_set_cookie(self, app: Flask, session: SessionMixin) -> bool:
        """These two answer everyone alike, and a proxy may keep a copy."""
        return request.endpoint not in ("health.check", "static") and super().should_set_cookie(app, session)


def keyed_digest(*parts: str) -> str:
    """Only this installation can make it."""
    return hmac.new(current_app.config["SECRET_KEY"].encode(), repr(parts).encode(), "sha256").hexdigest()[:32]


def install(app: Flask) -> None:
    app.session_interface = _Cookies()
    CSRFProtect(app)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        if response.mimetype == "text/html":
            # The back button must not bring up a step as it was before it was answered.
            response.headers["Cache-Control"] = "no-store"
        return response
