"""Every method by its name."""

from rankwalk.methods import fusion, kemeny, luce, majority, order_statistics, positional, walks
from rankwalk.methods.scores import Method
from rankwalk.options import MethodName

METHODS: dict[MethodName, Method] = {
    "luce": luce.luce,
    "plackett_luce": luce.plackett_luce,
    "walk": walks.walk,
    "mc1": walks.mc1,
    "mc2": walks.mc2,
    "mc3": walks.mc3,
    "mc4": majority.mc4,
    "copeland": majority.copeland,
    "kemeny": kemeny.kemeny,
    "mean": positional.mean,
    "borda": positional.borda,
    "percentile": positional.percentile,
    "rrf": fusion.rrf,
    "combsum": fusion.combsum,
    "combmnz": fusion.combmnz,
    "median": order_statistics.median,
    "rra": order_statistics.rra,
}
NEED_PAIRS: tuple[MethodName, ...] = ("mc4", "copeland", "kemeny")
