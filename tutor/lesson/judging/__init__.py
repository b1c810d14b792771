"""Whether a number or a formula is right, and if not, why."""
