"""Reverse-mode automatic differentiation. Start with `backward.py`."""
