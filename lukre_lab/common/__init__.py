"""This package holds what both the lab and production use: masking, prices and delivery to Langfuse."""
