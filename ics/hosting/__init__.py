"""Builds the engines that players hand in, and plays them, confined."""
