"""A learner's folder: their lesson files, their progress, and their hints."""
