"""The learner's process. It runs their file, answers probes, and holds no expected value."""
