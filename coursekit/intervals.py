"""The two result types that the chapters' diagrams of the bootstrap import."""

from coursekit.bootstrapping import BootstrapResult, Interval

__all__ = ["BootstrapResult", "Interval"]
