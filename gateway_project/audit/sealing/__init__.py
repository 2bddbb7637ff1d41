"""Evidence that nobody has edited, removed or inserted a row of the audit or of the change log.

Whoever writes a row signs it, which shows up a row that someone else inserts or edits. The sealer then lists
the digests of new rows in a seal, which shows up a row that is removed. Each seal holds the hash of the one
before it, so the signature of the newest vouches for them all.
"""
