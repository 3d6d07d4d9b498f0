"""What words and values mean, whichever page or goal they are in."""
