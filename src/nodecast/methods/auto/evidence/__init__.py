"""Kinds of evidence, one a file. Each turns `Runs` into named terms: a score for every node, run and class."""
