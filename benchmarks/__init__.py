"""Comparisons with stock SuPar. docs/performance.md has the commands and the results."""
