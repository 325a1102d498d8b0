"""This package is production telemetry for a service to mount: ingest, usage, export, alerts and the admin page."""
