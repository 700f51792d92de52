"""`auto` as labels arrive: the last batch answer, corrected around the newer labels, and guarded by a spanning tree."""
