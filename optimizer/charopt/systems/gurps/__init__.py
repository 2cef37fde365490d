"""GURPS, fourth edition."""
