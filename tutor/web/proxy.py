"""Behind a proxy: the address that visitors see, and where they come from."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from tutor import settings


def install(app: Flask) -> None:
    """With neither setting, forwarded headers are ignored, since anyone can send them."""
    wrapped: WSGIApplication = app.wsgi_app
    if url := settings.public_url():
        wrapped = _as_if_at(url, wrapped)
    if proxies := settings.trusted_proxies():
        wrapped = ProxyFix(wrapped, x_for=proxies, x_proto=1)
    app.wsgi_app = wrapped  # type: ignore[method-assign,assignment]


def _as_if_at(url: str, inner: WSGIApplication) -> WSGIApplication:
    public = urlsplit(url)

    def outer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["wsgi.url_scheme"], environ["HTTP_HOST"] = public.scheme, public.netloc
        return inner(environ, start_response)

    return outer
