"""Tables of edges or labels, from files or data frames: which row is the header, and which column means what."""
