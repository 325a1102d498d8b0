"""This package grades transcripts. A grader is a function from one turn's evidence to the faults in it."""

from lukre_lab.grading.evidence import Evidence, Fault, Grader, Note

__all__ = ["Evidence", "Fault", "Grader", "Note"]
