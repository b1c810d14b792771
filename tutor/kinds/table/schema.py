"""The keys of a table exercise."""

from typing import Annotated, Literal

from pydantic import Field

from tutor.kinds.spec import Count, Exercise

MAX_FEATURES = 20
Column = Annotated[str, Field(min_length=1, max_length=100)]


class Table(Exercise):
    # A CSV file in the problem's folder. With none, the table is scikit-learn's diabetes one.
    file: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    label: Column | None = None
    positive: Column | bool | None = None
    features: Annotated[list[Column], Field(max_length=MAX_FEATURES)] = []
    hold_out: Annotated[float, Field(ge=0.1, le=0.5)] = 0.33
    depth: Annotated[Count, Field(le=4)] = 3
    ensemble: Literal["forest", "boosting"] = "forest"
    trees: Annotated[Count, Field(ge=2, le=300)] = 100
    plane: tuple[Column, Column] | None = None
