"""The grader: the lessons, the engine that checks them, and the front ends."""
