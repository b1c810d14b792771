"""From a problem file to a lesson, with every fault at its line."""
