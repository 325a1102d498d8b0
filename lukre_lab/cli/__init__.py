"""This package is the `lab` command. It parses arguments, calls `Lab` and prints the result."""
