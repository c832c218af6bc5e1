"""A consensus for those who must defend it: a page, a workbook or a plot.

report_input (what is reported on) -> analysis (worked out within limits) -> page, workbook, plot
"""

from rankwalk.report.accuracy import Accuracy
from rankwalk.report.report_input import ReportInput
from rankwalk.report.writing import render, save, write_report

__all__ = ["Accuracy", "ReportInput", "render", "save", "write_report"]
