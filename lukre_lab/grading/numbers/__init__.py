"""This package is the `numbers` grader, which checks that every number in a reply has a source."""
