"""The ways to see a Verdict. They share one engine, and decide nothing."""
