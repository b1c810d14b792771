"""An instructor at a browser with no JavaScript."""

import html
import io
import re

from pypdf import PdfReader

from tests.support import Student

PASSWORD = "three plain words"
LINE = """title: A private line
model: |
  f = w * x
  L = (f - y)^2
inputs: {x: 2, y: 1}
parameters: {w: {default: 3.5, random: [2, 9], step: 0.25}}
stages: [forward, chain]
"""


def file_of(content, name="problem.yaml"):
    return io.BytesIO(content.encode() if isinstance(content, str) else content), name


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


class Instructor(Student):
    def __init__(self, app, username="teacher"):
        super().__init__(app)
        token = app.extensions["tutor"].accounts.invite()
        assert self.post(f"/welcome/{token}", username=username, new=PASSWORD, again=PASSWORD).request.path == "/studio"

    def write(self, text=LINE):
        self.editor = self.post("/studio/new", file=file_of(text)).request.path
        self.id = self.editor.rpartition("/")[2]
        return self.id

    def draft(self):
        page = self.get(self.editor).text
        return html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", page, re.DOTALL)[1])

    def version(self):
        return re.search(r'name="version" value="(\d+)"', self.get(self.editor).text)[1]

    def act(self, action, text=None, **fields):
        text = self.draft() if text is None else text
        return self.post(self.editor, **{"action": action, "text": text, "version": self.version(), **fields})

    def share(self, sharing):
        return self.post(f"{self.editor}/sharing", sharing=sharing)
