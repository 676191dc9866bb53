"""Made-up streams with their truth, for the demo, tests and benchmarks."""

from cdc_core.synthetic.cast import CAST, Character
from cdc_core.synthetic.stream import made_up_stream

__all__ = ["CAST", "Character", "made_up_stream"]
