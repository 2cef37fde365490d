"""`charopt batch`: many jobs at once, on one machine or several."""
