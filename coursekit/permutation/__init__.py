"""Permutation tests, of a statistic or of a model's cross-validated score."""

from coursekit.permutation.pvalue import PermutationTest, permutation_test

__all__ = ["PermutationTest", "permutation_test"]
