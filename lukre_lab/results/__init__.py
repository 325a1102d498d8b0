"""This package defines what a run records, from one turn to the whole run, and keeps it in a folder."""
