"""Game data as TOML, a folder per system."""
