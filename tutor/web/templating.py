"""What templates can call."""

import mimetypes
from collections.abc import Hashable, MutableMapping
from functools import cache, lru_cache
from typing import Any

from flask import Flask, url_for
from flask.templating import Environment
from jinja2 import StrictUndefined
from markupsafe import Markup

from tutor.drawing.maths import mathml
from tutor.drawing.plain import plain
from tutor.drawing.prose import to_html, to_inline_html, to_text
from tutor.engine.working import scope_title


class Templates(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A copy, in place of Jinja's live view, which is slow to go through at every include and import."""
        return {**self.globals, **(d or {})}


def install(app: Flask) -> None:
    # Windows takes this from its registry, where it is often wrong, and browsers then refuse the modules.
    mimetypes.add_type("text/javascript", ".js")
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        prose=to_html,
        inline_prose=to_inline_html,
        spoken=to_text,
        maths=mathml,
        plain=plain,
        scope_title=scope_title,
    )

    @app.template_global()
    @lru_cache(maxsize=32_768)
    def fragment(template: str, /, **values: Hashable) -> Markup:
        """A template that depends on these values alone. Most of a graph is the same from one step to the next."""
        return Markup(app.jinja_env.get_template(template).render(values))

    @app.template_global()
    @cache
    def static_url(filename: str) -> str:
        return url_for("static", filename=filename)
