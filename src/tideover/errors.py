"""The one exception for problems that the user can fix."""


class UserError(Exception):
    """Its message names the cause, the file if there is one, and the next step."""
