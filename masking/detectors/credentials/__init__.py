"""Validators that tell a secret from a placeholder, a variable or a word."""

from collections.abc import Callable

from masking.detectors.credentials import machine_made, passwords, statements

VALIDATORS: dict[str, Callable[[str], bool]] = {
    "provider_key": machine_made.is_provider_key,
    "mixed_case_key": machine_made.is_mixed_case_key,
    "access_key_id": machine_made.is_access_key_id,
    "token": machine_made.is_token,
    "session_cookie": machine_made.has_session_cookie,
    "basic_login": machine_made.is_basic_login,
    "encoded_private_key": machine_made.is_encoded_private_key,
    "password": passwords.is_password,
    "whole_password": passwords.is_whole_password,
    "url_password": passwords.is_url_password,
    "unannounced_password": passwords.is_unannounced_password,
    "strong_password": statements.mentions_strong_password,
    "form_password": statements.mentions_form_password,
    "passphrase": passwords.is_passphrase,
    "header_value": passwords.is_header_value,
    "secret": passwords.is_secret,
    "password_statement": statements.states_password,
    "pin_statement": statements.states_pin,
    "password_aside": statements.sets_password_aside,
    "password_column": statements.has_password_column,
    "secret_statement": statements.states_secret,
    "token_assignment": statements.assigns_token,
}
