"""Parsers as torch modules: vocabulary, batches, the encoder, one module a decoder."""
