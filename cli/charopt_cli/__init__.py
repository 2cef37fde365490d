"""The charopt command line."""
