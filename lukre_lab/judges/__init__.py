"""This package asks a model for its opinion of each reply, by rubrics, and measures how reliable that opinion is."""
