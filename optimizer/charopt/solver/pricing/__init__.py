"""Bounds from putting a price on a point, which leave CP-SAT only the choices that could be best.

With the attributes fixed and a price in place of the budget, groups of skills that do not default from each other
are independent, and each is small enough to solve outright. docs/solver.md has the method.
"""
