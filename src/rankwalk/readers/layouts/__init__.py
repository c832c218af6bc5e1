"""From a grid to entries: what each column stands for, and where the lists lie."""
