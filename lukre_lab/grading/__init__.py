"""Graders: functions from one turn's evidence to the faults in it."""

from lukre_lab.grading.evidence import Evidence, Fault, Grader

__all__ = ["Evidence", "Fault", "Grader"]
