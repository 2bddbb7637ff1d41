"""How people sign in to the admin: single sign-on, or a password with a second factor."""
