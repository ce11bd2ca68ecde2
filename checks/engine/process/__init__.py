"""The judge's side of an observer: starting it, talking to it, and leaving nothing behind."""
