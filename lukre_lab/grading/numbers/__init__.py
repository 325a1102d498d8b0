"""The `numbers` grader: every number in a reply has a source."""
