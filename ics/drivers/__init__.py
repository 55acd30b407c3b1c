"""Runs anyone's engine: UCI, XBoard, or a Python file."""
