"""Validators that tell a secret from a placeholder, a variable or a word."""

from collections.abc import Callable

from masking.credentials import passwords, statements, tokens

VALIDATORS: dict[str, Callable[[str], bool]] = {
    "provider_key": tokens.is_provider_key,
    "mixed_case_key": tokens.is_mixed_case_key,
    "access_key_id": tokens.is_access_key_id,
    "token": tokens.is_token,
    "session_cookie": tokens.has_session_cookie,
    "basic_login": tokens.is_basic_login,
    "encoded_private_key": tokens.is_encoded_private_key,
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
    "password_aside": statements.sets_password_aside,
    "password_column": statements.has_password_column,
    "secret_statement": statements.states_secret,
    "token_assignment": statements.assigns_token,
}
