"""Sparse matrix products and propagation along the edges."""
