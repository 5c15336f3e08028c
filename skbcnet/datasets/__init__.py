"""Loaders for the Wisconsin table and for mammograms."""

from skbcnet.datasets._wdbc import load_wdbc

__all__ = ["load_wdbc"]
