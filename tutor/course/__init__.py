"""A student's attempts at lessons."""
