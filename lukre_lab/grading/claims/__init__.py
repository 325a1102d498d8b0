"""This package is the `claims` grader. It finds a reply's claims, and compares them with the transcript's facts."""
