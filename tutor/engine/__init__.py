"""From a model to its whole solution, written as a sheet of cells."""
