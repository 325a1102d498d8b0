"""This package turns trials into an answer: rates, comparisons, the gate and the run's one conclusion."""
