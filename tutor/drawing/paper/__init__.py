"""Lessons on paper: worksheets and worked keys, as PDF or LaTeX, and graphs as files of their own."""
