"""Requests written by hand, for what no HTTP client would send."""

import socket


def connect(gateway, data):
    connection = socket.create_connection(("127.0.0.1", gateway.port), timeout=30)
    connection.sendall(data.encode())
    return connection


def head(gateway, *headers):
    lines = [f"Authorization: Bearer {gateway.masked_token}", "Content-Type: application/json", *headers]
    return "\r\n".join(["POST /v1/chat/completions HTTP/1.1", *lines, "", ""])
