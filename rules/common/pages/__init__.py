"""What happens around each admin page's own view. rules.common.admin applies all of it."""
