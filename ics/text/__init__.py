"""Reads and writes users' text: what they type, their files, and reports."""
