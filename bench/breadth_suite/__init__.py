"""The scenarios of breadth.py, and what they are timed with."""
