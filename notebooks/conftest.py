import pytest
from nbval.plugin import IPyNbFile


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Compare the text of a result's card but, as with any other figure, not its pixels.

    They change with the version of matplotlib and its fonts.
    """
    if isinstance(collector, IPyNbFile):
        collector.sanitize_patterns[r"image/png;base64,[\w+/=]*"] = "PICTURE"
