"""tideover holds coding agents just before their usage limit, and continues them after the reset."""
