"""Settings: frozen, with unknown keys refused and cross-references checked."""
