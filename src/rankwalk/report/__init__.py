"""A consensus for those who must defend it: a page, a workbook or a plot.

case (what is reported on) -> findings (what is worked out, within limits) -> page, workbook, plot
"""

from rankwalk.report.accuracy import Accuracy
from rankwalk.report.case import Case
from rankwalk.report.writing import save, write_report

__all__ = ["Accuracy", "Case", "save", "write_report"]
