"""This package is all that the lab knows of Hermes: its profile, its home, the chat adapter and its notices."""
