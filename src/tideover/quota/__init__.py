"""Readings, cost, admission and forecast, as pure functions of state and time."""
