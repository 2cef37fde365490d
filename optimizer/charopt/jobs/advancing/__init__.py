"""The planning behind `charopt advance`."""
