"""Kinds of exercise. Each has a schema and a pure `build`."""
