"""Nearest-neighbour search, and the graphs of points that it gives. `point_set` is the way in."""
