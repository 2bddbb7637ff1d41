from gateway_project.access.admin import accounts, api_keys, register

__all__ = ["accounts", "api_keys", "register"]
