"""Long tables of shapes that differ, with text names and shuffled rows."""

import numpy as np
import polars as pl


def panel(items: int, lists: int, length: int, topics: int = 1, seed: int = 0) -> pl.DataFrame:
    """Noisy lists of about evenly spread items. Quick to make at ten million rows."""
    rng = np.random.default_rng(seed)
    count, stride = topics * lists, items // length
    item = np.arange(length) * stride + rng.integers(stride, size=(count, length))
    item = (item + rng.integers(items, size=(count, 1))) % items
    topic, expert = np.divmod(np.arange(count), lists)
    seen = rng.normal(size=(topics, items))[topic[:, None], item]
    seen += rng.normal(size=item.shape) * rng.uniform(0.3, 2, lists)[expert, None]
    rank = np.argsort(np.argsort(-seen)) + 1
    return _named(topic.repeat(length), expert.repeat(length), item.ravel(), rank.ravel())


def _named(
    topic: np.ndarray, expert: np.ndarray, item: np.ndarray, rank: np.ndarray
) -> pl.DataFrame:
    table = pl.DataFrame({"topic": topic, "expert": expert, "item": item, "rank": rank * 1.0})
    names = (pl.format(name + " {}", name).alias(name) for name in ("topic", "expert", "item"))
    table = table.sample(fraction=1, shuffle=True, seed=0).with_columns(names)
    return table.with_columns(confidence=1.0, count=pl.lit(1, pl.Int64), unlisted=pl.lit("ignore"))


def path(links: int) -> pl.DataFrame:
    link, place = np.arange(links).repeat(2), np.tile([0, 1], links)
    return _named(link * 0, link, link + place, place + 1)


def top_k(items: int) -> pl.DataFrame:
    table = panel(items, 5, items).filter(pl.col("rank") <= items // 4)
    return table.with_columns(unlisted=pl.lit("last"))


# Each takes a scale, 1 or 10.
SHAPES = {
    "tiny": lambda scale: panel(15, 3 * scale, 10),
    "one huge topic": lambda scale: panel(10_000 * scale, 200 * scale, 500),
    "many small topics": lambda scale: panel(12, 5, 8, topics=1000 * scale),
    "short lists of 12 items": lambda scale: panel(12, 10_000 * scale, 4),
    "few long top-k lists": lambda scale: top_k(8000 * scale),
    "heavy ties": lambda scale: panel(500, 100 * scale, 250).with_columns(pl.col("rank") // 60 + 1),
    "a long thin chain": lambda scale: path(1000 * scale),
}
