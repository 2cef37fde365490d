"""Rules as data, their graph and their evaluator. Nothing here knows a game or a solver."""
