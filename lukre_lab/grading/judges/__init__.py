"""Judges: rubrics on which a model gives its opinion of a reply."""
