"""`depspectrum advise`: a cross-validated study of one small treebank, and a plain report on it."""
