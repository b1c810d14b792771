"""Known mistakes, each a wrong formula for some cells of a sheet."""

from tutor.mistakes import chain_rule, convolutions, evaluation, gates, losses, matrices, updates
from tutor.mistakes.mistake import RULES
from tutor.mistakes.trials import Trial, trials

# Importing a topic registers its rules.
TOPICS = (chain_rule, gates, losses, matrices, updates, convolutions, evaluation)
MISTAKE_IDS = tuple(dict.fromkeys(rule.id for rule in RULES))

__all__ = ["MISTAKE_IDS", "Trial", "trials"]
