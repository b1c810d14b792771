"""Layout, figures and typeset prose."""
