"""How long `explore` takes to redraw when a slider moves. It needs the `teach` extra.

The sliders visit 40 settings in a random order, so few moves find their runs ready.
"""

import itertools
import random
import time

import numpy as np
from timing import show

from ldp_envs.widgets import explore

start = time.perf_counter()
sliders = explore().widget.children[:3]
print(f"explore() is ready after {time.perf_counter() - start:.1f} s")

settings = list(itertools.product(*([value for _, value in s.options] for s in sliders)))
random.Random(0).shuffle(settings)
waits, work = [], []
for setting in settings[:40]:
    for slider, value in zip(sliders, setting, strict=True):
        if slider.value != value:
            wall, cpu = time.perf_counter(), time.process_time()
            slider.value = value
            waits.append(time.perf_counter() - wall)
            work.append(time.process_time() - cpu)

for clock, times in ("wall", waits), ("processor", work):
    middle, worst = np.median(times), max(times)
    show(f"the median of {len(times)} moves, in {clock} time", f"{middle:.2f} s", middle <= 0.25)
    show(f"the slowest move, in {clock} time", f"{worst:.2f} s", worst <= 0.5)
