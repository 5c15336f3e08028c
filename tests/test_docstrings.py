"""Each public docstring lists the parameters of its signature."""

import inspect

import pytest
from numpydoc.docscrape import NumpyDocString

import skbcnet


def public_callables():
    for module in (skbcnet, *(getattr(skbcnet, name) for name in skbcnet.__all__)):
        for name in getattr(module, "__all__", []):
            if callable(thing := getattr(module, name)):
                yield pytest.param(thing, id=name)


@pytest.mark.parametrize("thing", list(public_callables()))
def test_parameters_are_documented_in_order(thing):
    entries = NumpyDocString(inspect.getdoc(thing))["Parameters"]
    documented = [name.lstrip("*") for e in entries for name in e.name.split(", ")]
    assert documented == list(inspect.signature(thing).parameters)
