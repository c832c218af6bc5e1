from rankwalk.report.analysis import Analysis as Findings

__all__ = ["Findings"]
