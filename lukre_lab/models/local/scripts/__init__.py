"""These scripts run in the local model's own environment, and so import nothing of the lab."""
