"""Errors whose text is meant for the person who caused them."""


class UserError(Exception):
    """A mistake that the user can mend. The message is one clear line that names the cause."""
