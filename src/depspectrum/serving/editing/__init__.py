"""What `annotate` does: a folder of CoNLL-U, changes to it, and a model that learns."""
