"""This package asks a model for its opinion of each reply, by rubrics, and measures how far to believe it."""
