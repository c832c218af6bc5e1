"""One module a layout. Its `propose(draft)` gives a spec, raises a `Question`, or gives None if the
table is not of its kind. `lines` comes before them all, as a plain list has no header to find.
"""

from rankwalk.readers.infer.layouts import chains, item_rows, name_cells, pairs, rank_rows

LAYOUTS = (pairs, chains, name_cells, rank_rows, item_rows)  # the last takes any table
