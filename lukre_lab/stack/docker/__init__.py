"""This package runs a stack as a Docker Compose project."""
