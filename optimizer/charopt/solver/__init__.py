"""The CP-SAT model and the search: the only code that imports OR-Tools."""
