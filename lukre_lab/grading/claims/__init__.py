"""Reads a reply into claims, builds facts from the transcript, and compares them."""
