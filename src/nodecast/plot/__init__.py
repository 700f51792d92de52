"""Pictures, drawn with Matplotlib: an extra, which is imported only when one is asked for."""
