"""What can go wrong with a formula. Each message is written for the person who typed it."""


class FormulaError(Exception):
    pass


class Unreadable(FormulaError):
    """The text is not a formula, or could be read in more than one way."""

    def __init__(self, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.column = column


class ShapeError(FormulaError):
    """The shapes of an operation's arguments do not fit."""


class Undefined(FormulaError):
    """The formula has no value at these numbers."""


class TooLarge(Undefined):
    def __init__(self) -> None:
        super().__init__("a number in it is too large or too small to work with")
