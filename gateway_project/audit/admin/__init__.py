"""The audit's screens. Importing a module registers its pages."""

from gateway_project.audit.admin import dashboard, incidents, requests

__all__ = ["dashboard", "incidents", "requests"]
