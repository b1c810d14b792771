"""From a model's equations to its whole solution: every cell with its label, its number and its textbook formula."""
