"""From bytes, or Python's objects, to pages and grids of cells. One module a format."""
