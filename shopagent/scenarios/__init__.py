"""Each lesson's scenario: the shop's rows, what the customer writes, and a fake model.

The people are made up. The fake models' words, misbehaviour and token counts are authored: they
show what a real model may do, not how often it does.
"""
