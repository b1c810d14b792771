"""Respell the layers of stored runs, which are read again each time that a run is shown.

Their weights were trained when `Conv2d(8, 3)` meant 8 filters of size 3, and `Linear(64, 10)` 64 units with a bias.
Those now take PyTorch's arguments, and only the names in lower case keep that meaning.
"""

import re

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

runs = sa.table("runs", sa.column("id", sa.String), sa.column("fields", sa.JSON))
_NAME = re.compile(r"(?:[A-Za-z_]\w*\.)*([A-Za-z]\w*)(?=\s*\()")
_ARGUMENT = r"(?:(?:[^(),=]|\([^()]*\))+,)"
# The bias is a dense layer's second argument, and a convolution's sixth.
_BEFORE_BIAS = rf"(?:dense|linear)\s*\({_ARGUMENT}|conv\w*\s*\({_ARGUMENT}{{5}}|bias\s*="
_NUMBER_FOR_BIAS = re.compile(rf"({_BEFORE_BIAS})\s*(\d+)(?=\s*[,)])")


def respelled(layers: str) -> str:
    layers = _NAME.sub(lambda match: match[1].lower(), layers)
    return _NUMBER_FOR_BIAS.sub(lambda match: f"{match[1]} {bool(int(match[2]))}", layers)


def upgrade() -> None:
    connection = op.get_bind()
    for id, fields in connection.execute(sa.select(runs)).all():
        if (layers := respelled(fields["layers"])) != fields["layers"]:
            connection.execute(sa.update(runs).where(runs.c.id == id).values(fields=fields | {"layers": layers}))
