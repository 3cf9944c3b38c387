"""The glosser: analyses from known morphemes, and a choice among them in context."""
