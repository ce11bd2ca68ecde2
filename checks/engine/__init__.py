"""The engine: a file's bytes go in, a Verdict comes out. Start reading at checker.py."""
