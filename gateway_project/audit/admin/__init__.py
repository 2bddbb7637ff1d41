from gateway_project.audit.admin import dashboard, incidents, requests

__all__ = ["dashboard", "incidents", "requests"]
