"""The parts of `charopt npcs`. `jobs/npcs.py` puts them together."""
