"""The provably best way to spend a tabletop character's points."""
