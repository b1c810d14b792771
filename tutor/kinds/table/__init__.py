"""`kind: table`: a tree and an ensemble, fitted by scikit-learn to a real table and compared on held-out rows."""

from tutor.kinds.spec import Kind
from tutor.kinds.table.outline import teach
from tutor.kinds.table.schema import Table
from tutor.lesson.worked import WorkedExercise

# Fitting is too slow to try on many draws, so the sheet is written along with the steps.
KIND = Kind(Table, lambda spec, draw: WorkedExercise(), teach)
