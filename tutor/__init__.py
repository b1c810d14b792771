"""Backprop Tutor: learn backpropagation by hand, on any graph, with every step marked."""
