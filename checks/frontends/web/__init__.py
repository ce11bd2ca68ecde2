"""The course in a browser."""
