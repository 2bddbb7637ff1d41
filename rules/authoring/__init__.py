"""A rule's way from a draft, through evaluation and approval, to a published release."""
