"""This package downloads a GGUF model and serves it on this machine, for `--model local`."""
