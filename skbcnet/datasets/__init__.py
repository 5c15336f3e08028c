"""Loaders for the Wisconsin table and for mammograms."""

from skbcnet.datasets._film import read_film
from skbcnet.datasets._films import load_films
from skbcnet.datasets._mias import load_mias
from skbcnet.datasets._mias_patches import load_mias_patches
from skbcnet.datasets._patches import cut_patches
from skbcnet.datasets._pgm import read_pgm
from skbcnet.datasets._synthetic import make_mammograms
from skbcnet.datasets._wdbc import load_wdbc

__all__ = [
    "cut_patches",
    "load_films",
    "load_mias",
    "load_mias_patches",
    "load_wdbc",
    "make_mammograms",
    "read_film",
    "read_pgm",
]
