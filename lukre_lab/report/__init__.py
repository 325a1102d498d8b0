"""This package renders a run as HTML for people, and as Markdown and JUnit for CI."""
