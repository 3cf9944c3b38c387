"""Dependency parsing: its metrics, its best tree, its confidences, and how seeds vote."""
