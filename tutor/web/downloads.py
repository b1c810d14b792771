"""Sending a file to be saved."""

import io
import re

from flask import send_file
from werkzeug.wrappers import Response


def download(content: bytes, title: str, ending: str) -> Response:
    stem = "-".join(re.findall(r"\w+", title.lower()))[:60] or "download"
    kind = "text/csv" if ending.endswith(".csv") else "application/octet-stream"
    response = send_file(io.BytesIO(content), kind, as_attachment=True, download_name=stem + ending)
    # Keys and grades must not stay in the cache of a shared computer.
    response.headers["Cache-Control"] = "no-store"
    return response
