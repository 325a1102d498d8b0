"""These are the Hermes plugins that production installs. They import nothing of the lab."""
