"""The formula language: its trees, its grammar, its operations and its printers."""
