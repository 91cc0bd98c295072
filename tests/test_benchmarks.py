"""No test runs the benchmarks, so nothing else would notice one that no longer starts."""

from importlib import import_module

import pytest

from benchmarks.__main__ import ON_REQUEST, STANDARD


@pytest.mark.parametrize("name", [*STANDARD, *ON_REQUEST])
def test_each_benchmark_can_be_loaded(name):
    assert callable(import_module(f"benchmarks.{name}").run)
