"""This package reaches the models. It holds the relay, the providers, the spend cap and the local model."""
