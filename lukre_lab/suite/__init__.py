"""This package reads what users write: `lab.toml`, `.env` and the cases."""
