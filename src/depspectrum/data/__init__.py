"""Sentences in and out, and everything that prepares them for training."""
