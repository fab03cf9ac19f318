"""Drawing. A plot takes tables and arrays, does no statistics, and knows no result.

A result imports what it needs inside its `.plot()`, because matplotlib is slow to load.
"""
