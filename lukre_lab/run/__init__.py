"""This package runs trials: one at a time, side by side on a pool of stacks, and in the order of a schedule."""
