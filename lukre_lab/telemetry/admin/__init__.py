"""This package is the operator's page: costs, response times, failures, quota, losses, alerts and settings."""

from lukre_lab.telemetry.admin.routes import admin_routes

__all__ = ["admin_routes"]
