"""`kind: backprop`: a model, worked forwards and backwards."""

from tutor.kinds.backprop.outline import teach
from tutor.kinds.backprop.schema import Backprop
from tutor.kinds.backprop.setup import work
from tutor.kinds.spec import Kind

KIND = Kind(Backprop, work, teach)
