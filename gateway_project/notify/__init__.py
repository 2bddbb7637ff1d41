"""Tells people, by webhook and by e-mail, about what needs them.

A notice is a row, written in the transaction of whatever happened or by a background job. Other jobs deliver
it. So it survives a restart, and no request or page ever waits for a receiver.
"""
