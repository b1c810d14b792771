"""From a problem file to a lesson, with every error at its line."""
