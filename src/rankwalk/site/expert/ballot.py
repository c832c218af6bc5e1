"""The page on which an expert orders items, scores them or chooses between pairs."""

from random import Random

from starlette.responses import Response

from rankwalk.site.expert import answers, rounds
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel

CONFIDENCES = {"1": "High", "0.75": "Fairly high", "0.5": "Medium", "0.25": "Low"}


def show(visit: Visit) -> Response:
    round_ = rounds.asked_round(visit)
    if not round_.is_open:
        return rounds.show(visit)
    receipt = panel.submission(visit.workspace, visit.expert, round_.topic)
    last = (
        receipt.table if receipt else panel.last_list(visit.workspace, visit.expert, round_.topic)
    )
    earlier = answers.fields_of(last, round_.answer) if last is not None else {}
    starts_from_last = receipt is not None or "last" in visit.request.query_params
    fields = visit.form or (earlier if starts_from_last else {})

    table = visit.panel.items_for(visit.expert, round_.topic)
    items = {row.pop("item"): row for row in table.iter_rows(named=True)}
    takes_any_name = visit.panel.items_of(round_.topic).is_empty()
    if takes_any_name:
        items = {item: {} for item in answers.filled(fields, answers.ITEM)}
    last_topic = None
    if last is not None and not starts_from_last and earlier.keys() != {"confidence"}:
        shares_items = takes_any_name or not items.keys().isdisjoint(last["item"])
        last_topic = last["topic"][0] if shares_items else None
    return visit.show(
        f"expert/{round_.answer}",
        round=round_,
        receipt=receipt,
        items=items,
        pairs=_pairs(visit.expert, list(items), fields) if round_.answer == "pairs" else {},
        fields=fields,
        takes_any_name=takes_any_name,
        last_topic=last_topic,
        confidences=CONFIDENCES,
    )


def submit(visit: Visit) -> Response:
    round_ = rounds.asked_round(visit)
    table = answers.table_of(visit.form, round_.answer)
    panel.submit_list(visit.workspace, table, round_.topic, visit.expert, late_ok=False)
    return visit.go("round", topic=round_.topic)


def _pairs(expert: str, items: list[str], fields: dict[str, str]) -> dict[str, tuple[str, str]]:
    """The pairs to show by their field: those asked, and any other that was answered."""
    # Each expert gets other pairs, and the same ones on every visit.
    Random(expert).shuffle(items)
    known = set(items)
    answered = [pair for pair in answers.chosen_pairs(fields) if known.issuperset(pair)]
    pairs: dict[str, tuple[str, str]] = {}
    for pair in (*panel.pairs_to_judge(items), *answered):
        pairs.setdefault(answers.pair_field(*sorted(pair)), pair)
    return pairs
