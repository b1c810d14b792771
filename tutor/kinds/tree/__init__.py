"""`kind: tree`: grow a decision tree by entropy, one split at a time."""

from tutor.kinds.spec import Kind
from tutor.kinds.tree.growing import Tree, work
from tutor.kinds.tree.outline import teach

KIND = Kind(Tree, work, teach)
