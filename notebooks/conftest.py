from collections import defaultdict
from collections.abc import Generator

import pytest
from nbformat.v4 import new_code_cell, new_output
from nbval.plugin import IPyNbCell, IPyNbFile

from msvd.course._solutions import printed, runnable, solutions


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Compare the text of a result's card but, as with any other figure, not its pixels.

    They change with the version of matplotlib and its fonts.
    """
    if isinstance(collector, IPyNbFile):
        collector.sanitize_patterns[r"image/png;base64,[\w+/=]*"] = "PICTURE"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """After a notebook's cells, run each solution and compare what it prints."""
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        for number, solution in enumerate(solutions(collector.nb), start=1):
            output = new_output("stream", name="stdout", text=printed(solution))
            test = IPyNbCell.from_parent(
                collector,
                name=f"Solution {number}",
                cell_num=len(report.result),
                cell=new_code_cell(runnable(solution), outputs=[output], execution_count=1),
                options=defaultdict(bool, check=True),
            )
            report.result.append(test)
    return report
