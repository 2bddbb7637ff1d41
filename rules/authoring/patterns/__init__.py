"""Help with patterns, for rule owners and approvers who do not read them."""
