"""An outside parser that hangs each word on the word STEP places before it."""

import sys
from pathlib import Path

step, source, out = int(Path(sys.argv[1]).read_text()), *map(Path, sys.argv[2:])
rows = [line.split("\t") for line in source.read_text().split("\n")]
for cells in rows:
    if len(cells) == 10:
        cells[6:8] = str(max(0, int(cells[0]) - step)), "dep"
out.write_text("\n".join(map("\t".join, rows)))
