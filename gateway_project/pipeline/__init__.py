"""What happens to a request, whatever its wire format. Start at answer.py."""
